//! Hashes of tokens and units that leave out the names of bindings and the hashes in file names.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::change::{
    renames::Renames,
    script::program::{Program, Token, UnitId},
};

pub struct Shapes<'b> {
    program: &'b Program,
    /// For the old build.
    renames: Option<&'b Renames>,
    /// Of each unit, with all that is in it.
    units: Vec<u64>,
    /// For each unit, the declarations that it holds.
    declarations: Vec<Vec<UnitId>>,
}

impl<'b> Shapes<'b> {
    pub fn new(program: &'b Program, renames: Option<&'b Renames>) -> Self {
        let count = program.units.len();
        let mut shapes =
            Self { program, renames, units: vec![0; count], declarations: vec![Vec::new(); count] };
        for (id, unit) in program.units.iter().enumerate().filter(|(_, unit)| unit.is_declaration()) {
            shapes.declarations[unit.parent as usize].push(id as UnitId);
        }
        for id in (0..count).rev() {
            let own = program.tokens(id as UnitId).iter().map(|&token| shapes.token(token));
            let held = shapes.declarations[id].iter().map(|&held| shapes.unit(held));
            shapes.units[id] = combine(own.chain(held));
        }
        shapes
    }

    pub fn unit(&self, id: UnitId) -> u64 {
        self.units[id as usize]
    }

    pub fn declarations(&self, id: UnitId) -> &[UnitId] {
        &self.declarations[id as usize]
    }

    pub fn token(&self, token: Token) -> u64 {
        match token {
            Token::Nested(unit) => self.unit(unit),
            _ => self.outline(token),
        }
    }

    /// As `token`, but all functions and classes are alike.
    pub fn outline(&self, token: Token) -> u64 {
        let text = &self.program.text;
        match token {
            Token::Statement(_) => 1,
            Token::Import => 2,
            Token::NameOf => 3,
            Token::Close => 4,
            Token::Declares(_) => 5,
            Token::Refers(_) => 6,
            Token::Nested(_) => 7,
            Token::Label(count) => 8 | u64::from(count) << 8,
            Token::Open(kind, variant) => 9 | u64::from(kind) << 8 | u64::from(variant) << 16,
            Token::Word(span) => hash(text.at(span)),
            Token::String(span) => match self.renames {
                Some(renames) => !hash(&renames.apply(text.at(span))),
                None => !hash(text.at(span)),
            },
        }
    }
}

pub fn combine(parts: impl Iterator<Item = u64>) -> u64 {
    let mut hasher = DefaultHasher::new();
    parts.for_each(|part| hasher.write_u64(part));
    hasher.finish()
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.hash(&mut hasher);
    hasher.finish()
}
