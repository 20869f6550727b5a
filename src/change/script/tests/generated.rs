//! Seeded programs and edits of them. A program is lines in which `~7~` is a binding, so that each side can have
//! its own minified names.

use proptest::{
    prelude::{Rng, RngExt},
    test_runner::{RngAlgorithm, TestRng},
};

use super::App;

/// In these, `V` is a value, `R` refers to a binding, `D` declares one and `N` is a number.
const VALUES: &[&str] = &[
    "N",
    "N",
    "'tN'",
    "R",
    "R",
    "R",
    "[V,V]",
    "{a:V,b:V}",
    "{a(){log(N);return V}}",
    "{get a(){log(N);return V}}",
    "()=>(log(N),V)",
    "()=>(log(N),V)",
    "`t${R}`",
    "(R+N)",
    "(R?V:V)",
    "!R",
    "R?.a",
    "{...R}",
    "{[R]:N}",
    "Object.freeze({a:V})",
    "(R===R)",
    "class{a=(log(N),V)}",
    "typeof R",
    "function(){log(N);return arguments[0]}",
];
const STATEMENTS: &[&str] = &[
    "const D=V;",
    "const D=V;",
    "const D=V,D=V;",
    "let D=V;",
    "var D=V;",
    "var D;",
    "let D;",
    "try{R=V}catch{}",
    "try{log(R)}catch{log(0)}",
    "try{use(R)}catch{log(0)}",
    "try{use(R)}catch{log(0)}",
    "log(V);",
    "use(V);",
    "const{a:D=V}={};",
    "class D{a(){log(N);return V}static b=V}",
    "class D{#p=(log(N),V);get a(){return this.#p}}",
    "class D{static{log(R)}}",
];
const RARE_STATEMENTS: &[&str] =
    &["text(R);", "class D extends R{}", "log(eval('typeof '+'a'));", "var R=V;"];
/// How each block starts and ends.
const BLOCKS: &[[&str; 2]] = &[
    ["function D(P){log(N);", "return V}"],
    ["function D(P){log(N);", "return V}"],
    ["function*D(P=V){log(N);", "}"],
    ["const D=(P)=>{log(N);", "return V};"],
    ["const D=function(){log(N);", "return V};"],
    ["(()=>{log(N);", "})();"],
    ["{", "}"],
    ["if(R){", "}"],
    ["try{", "}catch{log(0)}"],
    ["for(const P of[1,2]){", "}"],
];
const SWAPS: &[[&str; 2]] = &[
    ["const ", "var "],
    ["let ", "const "],
    ["var ", "let "],
    ["function", "async function"],
    ["static ", ""],
    ["get ", ""],
    ["log(", "use("],
    ["a:", "b:"],
    ["+", "-"],
    ["){log", "=1){log"],
    ["){log", "){'use strict';log"],
];

struct Author {
    chance: TestRng,
    /// The bindings in scope.
    scope: Vec<usize>,
    count: usize,
}

impl Author {
    fn below(&mut self, bound: usize) -> usize {
        self.chance.random_range(0..bound)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn fill(&mut self, template: &str, depth: usize, declared: &mut Vec<(char, usize)>) -> String {
        let mut text = String::new();
        for letter in template.chars() {
            match letter {
                'V' => {
                    let value = self.pick(&VALUES[..if depth > 1 { 6 } else { VALUES.len() }]);
                    text += &self.fill(value, depth + 1, declared);
                }
                'N' => text += &self.below(4).to_string(),
                'R' if self.scope.is_empty() => text += "undefined",
                // Now and then a binding that is declared later, or nowhere.
                'R' if self.below(40) == 0 => text += &format!("~{}~", self.count + self.below(2)),
                'R' => text += &format!("~{}~", self.pick(&self.scope.clone())),
                'D' | 'P' => {
                    text += &format!("~{}~", self.count);
                    declared.push((letter, self.count));
                    self.count += 1;
                }
                _ => text.push(letter),
            }
        }
        text
    }

    fn statement(&mut self, depth: usize, lines: &mut Vec<String>) {
        let mut declared = Vec::new();
        if depth < 3 && self.below(3) == 0 {
            let ([start, end], outer) = (self.pick(BLOCKS), self.scope.len());
            lines.push(self.fill(start, 0, &mut declared));
            self.scope.extend(declared.iter().filter(|it| it.0 == 'P').map(|it| it.1));
            (0..self.below(4)).for_each(|_| self.statement(depth + 1, lines));
            lines.push(self.fill(end, 0, &mut declared));
            self.scope.truncate(outer);
        } else {
            let choices = if self.below(30) == 0 { RARE_STATEMENTS } else { STATEMENTS };
            let statement = self.pick(choices);
            lines.push(self.fill(statement, 0, &mut declared));
        }
        self.scope.extend(declared.iter().filter(|it| it.0 == 'D').map(|it| it.1));
    }

    fn file(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        (0..4 + self.below(6)).for_each(|_| self.statement(0, &mut lines));
        lines
    }

    fn edit(&mut self, lines: &mut Vec<String>) {
        let (at, other) = (self.below(lines.len()), self.below(lines.len()));
        let is_whole =
            lines[at].matches('{').count() == lines[at].matches('}').count() && !lines[at].starts_with('}');
        match self.below(6) {
            0 if is_whole => drop(lines.remove(at)),
            1 | 2 if is_whole => {
                let line = lines.remove(at);
                lines.insert(other.min(lines.len()), line);
            }
            3 => {
                let mut added = Vec::new();
                self.statement(2, &mut added);
                lines.splice(at..at, added);
            }
            4 => {
                let [from, to] = self.pick(SWAPS);
                lines.iter_mut().skip(at).find(|line| line.contains(from)).into_iter().for_each(|line| {
                    *line = line.replacen(from, to, 1);
                });
            }
            _ => {
                // Changes a number, or which binding is meant.
                let digits: Vec<_> =
                    lines[at].match_indices(|it: char| it.is_ascii_digit()).map(|it| it.0).collect();
                if !digits.is_empty() {
                    let digit = self.pick(&digits);
                    lines[at].replace_range(digit..=digit, &self.below(10).to_string());
                }
            }
        }
    }

    /// With few letters, some bindings shadow others.
    fn minify(&mut self, text: &str) -> String {
        let (shift, letters) = (self.below(3), if self.below(8) == 0 { 16 } else { 300 });
        let name = |number: usize| {
            let number = (number + shift) % letters;
            let [first, second] = [b'a' + (number % 26) as u8, b'A' + (number / 26) as u8].map(char::from);
            if number < 26 { first.into() } else { format!("{first}{second}") }
        };
        let parts = text.split('~').enumerate();
        let parts =
            parts.map(|(at, part)| if at % 2 == 0 { part.into() } else { name(part.parse().unwrap()) });
        parts.collect()
    }
}

/// A classic script, or a module that imports a chunk, before and after an edit or two.
pub fn edited(seed: u64) -> [App; 2] {
    let chance = TestRng::from_seed(RngAlgorithm::ChaCha, blake3::hash(&seed.to_le_bytes()).as_bytes());
    let mut author = Author { chance, scope: Vec::new(), count: 0 };
    let is_classic = author.chance.next_u32().is_multiple_of(3);
    let library = author.file();
    let shared = author.scope.clone();
    let mut files = [library, author.file()];
    [0, 1].map(|side| {
        for _ in 0..side * (1 + author.below(2)) {
            let file = author.below(2);
            author.edit(&mut files[file]);
        }
        let [library, main] = files.each_ref().map(|lines| lines.join("\n"));
        if is_classic {
            return App::new("classic", &author.minify(&format!("(function(){{{library}\n{main}}})()")));
        }
        let exported = || shared.iter().filter(|id| library.contains(&format!("~{id}~"))).zip(side..);
        let exports: String = exported().map(|(id, number)| format!("~{id}~ as e{number},")).collect();
        let imports: String = exported().map(|(id, number)| format!("e{number} as ~{id}~,")).collect();
        let name = ["lib-OLDHASH.js", "lib-NEWERHASH.js"][side];
        let main = author.minify(&format!("import{{{imports}}}from'./{name}';\n{main}"));
        let library = author.minify(&format!("{library}\nexport{{{exports}}}"));
        App::new("module", &format!("{main}@chunk {name}@{library}"))
    })
}
