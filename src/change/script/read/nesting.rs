//! Estimates how deeply a script nests, before the parser recurses into it.
//!
//! Brackets nest, and so do chains of operators (`a + b + c`, `!!!a`) and of statements (`else if`). The estimate
//! counts every one that could, so it errs on the high side.

/// What is open inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// Operators and keywords since the expression began.
    operators: usize,
    /// Statements that can hold another with no braces.
    statements: usize,
    /// It is `${…}`.
    is_substitution: bool,
    /// It is the head of `if` or of a loop, so a statement follows.
    is_head: bool,
}

pub fn nests_deeper_than(text: &[u8], limit: usize) -> bool {
    let mut outer: Vec<Level> = Vec::new();
    let mut outer_depth = 0;
    let mut level = Level::default();
    let mut expects_operand = true;
    let mut previous: &[u8] = b"";
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let start = at;
        at += 1;
        let mut opened = None;
        let mut resumes_template = byte == b'`';
        match byte {
            _ if byte.is_ascii_whitespace() => continue,
            b'/' if matches!(text.get(at), Some(b'/' | b'*')) => {
                let end: &[u8] = if text[at] == b'/' { b"\n" } else { b"*/" };
                at =
                    memchr::memmem::find(&text[at + 1..], end).map_or(text.len(), |n| at + 1 + n + end.len());
                continue;
            }
            b'/' if expects_operand => {
                at = end_of_pattern(text, at);
                level.operators += text[start..at].iter().filter(|byte| b"([".contains(byte)).count();
                expects_operand = false;
            }
            b'"' | b'\'' => {
                at = end_of(text, at, |rest| rest[0] == byte || rest[0] == b'\n');
                expects_operand = false;
            }
            b'(' | b'[' | b'{' => {
                opened =
                    Some(Level { is_head: byte == b'(' && holds_statement(previous), ..Level::default() });
            }
            b')' | b']' | b'}' => {
                resumes_template = level.is_substitution;
                expects_operand = level.is_head || byte == b'}';
                level = outer.pop().unwrap_or_default();
                outer_depth -= level.operators + level.statements;
                level.operators -= usize::from(resumes_template);
            }
            b',' | b';' => (level.operators, expects_operand) = (0, true),
            _ if is_in_word(byte) => {
                at += text[at..].iter().take_while(|&&byte| is_in_word(byte)).count();
                let word = &text[start..at];
                if previous == b"}" && !matches!(word, b"in" | b"instanceof") {
                    level.operators = 0;
                }
                expects_operand = previous != b"." && takes_operand(word);
                level.operators += usize::from(expects_operand);
                level.statements += usize::from(holds_statement(word));
            }
            _ => {
                level.operators += 1;
                let is_update = matches!(byte, b'+' | b'-') && previous == [byte];
                expects_operand = !is_update;
            }
        }
        previous = &text[start..at];
        if resumes_template {
            at = end_of(text, at, |rest| rest[0] == b'`' || rest.starts_with(b"${"));
            (previous, expects_operand) = (b"`", false);
            if text[at - 1..].starts_with(b"${") {
                at += 1;
                opened = Some(Level { is_substitution: true, ..Level::default() });
            }
        }
        if let Some(inner) = opened {
            level.operators += 1;
            outer_depth += level.operators + level.statements;
            outer.push(std::mem::replace(&mut level, inner));
            expects_operand = true;
        }
        if outer_depth + level.operators + level.statements > limit {
            return true;
        }
    }
    false
}

/// The offset after the first byte that isn't escaped and at which `is_end` holds.
fn end_of(text: &[u8], mut at: usize, mut is_end: impl FnMut(&[u8]) -> bool) -> usize {
    while at < text.len() && !is_end(&text[at..]) {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

fn end_of_pattern(text: &[u8], at: usize) -> usize {
    let mut is_in_class = false;
    end_of(text, at, |rest| {
        is_in_class = rest[0] == b'[' || (is_in_class && rest[0] != b']');
        rest[0] == b'\n' || (rest[0] == b'/' && !is_in_class)
    })
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

fn holds_statement(word: &[u8]) -> bool {
    matches!(word, b"if" | b"for" | b"while" | b"do" | b"with")
}

fn takes_operand(word: &[u8]) -> bool {
    matches!(word, b"await" | b"case" | b"delete" | b"do" | b"else" | b"extends" | b"in" | b"instanceof")
        || matches!(word, b"new" | b"return" | b"throw" | b"typeof" | b"void" | b"yield")
}
