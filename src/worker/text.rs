//! Judges a text against a step's checks.

use crate::model::step::TextChecks;

const LONGEST_QUOTE: usize = 300;

fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn quote(text: &str) -> String {
    let shown: String = text.chars().take(LONGEST_QUOTE).collect();
    format!("{shown:?}{}", if shown.len() < text.len() { "…" } else { "" })
}

/// What is wrong with the text, to follow its name in a sentence.
pub fn fault_in(text: &str, checks: &TextChecks) -> Option<String> {
    let text = collapse(text);
    let mut faults = Vec::new();
    if let Some(wanted) = &checks.words {
        let mut there: Vec<_> = words(&text).collect();
        let mut take =
            |word: &&str| there.iter().position(|other| other == word).map(|index| there.swap_remove(index));
        let lost: Vec<_> = words(wanted).filter(|word| take(word).is_none()).collect();
        if !lost.is_empty() {
            faults.push(format!(
                "lost {} of {} words: {}",
                lost.len(),
                words(wanted).count(),
                lost.join(", ")
            ));
        }
    }
    faults.extend(
        checks
            .equals
            .iter()
            .filter(|whole| collapse(whole) != text)
            .map(|whole| format!("should be {whole:?}")),
    );
    let holds = |piece: &&String| text.contains(&collapse(piece));
    faults.extend(
        checks.contains.iter().filter(|piece| !holds(piece)).map(|piece| format!("should contain {piece:?}")),
    );
    faults.extend(checks.lacks.iter().filter(holds).map(|piece| format!("should lack {piece:?}")));
    (!faults.is_empty()).then(|| format!("{}; it reads {}", faults.join(" and "), quote(&text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_words_are_counted_and_listed() {
        let checks = TextChecks { words: Some("one two, two three".into()), ..TextChecks::default() };
        assert_eq!(fault_in("three two! one two", &checks), None);
        assert_eq!(
            fault_in("two threesome", &checks).unwrap(),
            r#"lost 3 of 4 words: one, two, three; it reads "two threesome""#
        );
    }

    #[test]
    fn any_white_space_is_one_space() {
        let checks =
            TextChecks { equals: Some("a  b".into()), lacks: vec!["ab".into()], ..TextChecks::default() };
        assert_eq!(fault_in(" a\u{a0}\nb ", &checks), None);
        assert!(fault_in("ab", &checks).unwrap().contains("should lack"));
    }
}
