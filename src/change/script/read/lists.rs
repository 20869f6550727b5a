//! Reads a list of statements: effects become tokens in their order, and other declarations become units.

use oxc_ast::{
    AstType,
    ast::{
        BindingIdentifier, BindingPattern, Class, Declaration, Directive, Expression, Function, Statement,
        VariableDeclaration, VariableDeclarationKind, VariableDeclarator,
    },
};
use oxc_ast_visit::Visit;
use oxc_semantic::ScopeFlags;
use oxc_span::GetSpan;

use super::{
    Naming, Reader, our_id,
    purity::{Initialized, Value},
};
use crate::change::script::program::{SymbolId, Token, UnitKind};

impl<'r> Reader<'r> {
    pub(super) fn directives(&mut self, directives: &[Directive<'r>]) {
        for directive in directives {
            self.open.is_strict |= directive.is_use_strict();
            self.program.has_asm |= directive.directive == "use asm";
            self.visit_directive(directive);
        }
    }

    /// `is_body` is for the list of a function or a script, as against that of a block.
    pub(super) fn list(&mut self, statements: &[Statement<'r>], is_body: bool) {
        let start = self.slot();
        for statement in statements {
            match statement {
                Statement::EmptyStatement(_) => {}
                Statement::ExpressionStatement(it) => self.expression_statement(&it.expression),
                Statement::FunctionDeclaration(function) => {
                    self.reflection().has_sloppy_block_function |= !is_body && !self.open.is_strict;
                    self.function_declaration(function, start);
                }
                _ if statement.is_declaration() => self.declaration(statement.to_declaration(), start),
                _ if statement.is_module_declaration() => {
                    self.module_declaration(statement.to_module_declaration(), start);
                }
                _ => {
                    self.push(Token::Statement(statement.span().start));
                    self.visit_statement(statement);
                }
            }
        }
    }

    /// Minifiers join statements with commas wherever no declaration is between them.
    fn expression_statement(&mut self, expression: &Expression<'r>) {
        if let Expression::SequenceExpression(sequence) = expression {
            return sequence.expressions.iter().for_each(|part| self.expression_statement(part));
        }
        self.push(Token::Statement(expression.span().start));
        self.visit_expression(expression);
    }

    /// `list_start` is the slot that functions are hoisted to.
    pub(super) fn declaration(&mut self, declaration: &Declaration<'r>, list_start: u32) {
        match declaration {
            Declaration::VariableDeclaration(it) => {
                it.declarations.iter().for_each(|declarator| self.declarator(it, declarator, list_start));
            }
            Declaration::FunctionDeclaration(function) => self.function_declaration(function, list_start),
            Declaration::ClassDeclaration(class) => self.class_declaration(class),
            _ => self.has_unknown_syntax = true,
        }
    }

    fn declarator(&mut self, all: &VariableDeclaration<'r>, one: &VariableDeclarator<'r>, list_start: u32) {
        let id = match &one.id {
            BindingPattern::BindingIdentifier(id) => Some(&**id),
            _ => None,
        };
        self.note_variables(all.kind, one);
        let symbol = id.and_then(|id| self.declared_once(id));
        let is_hoisted = all.kind == VariableDeclarationKind::Var && one.init.is_none();
        let slot = if is_hoisted { list_start } else { self.slot() };
        let is_primitive = one.init.as_ref().is_some_and(|value| self.is_primitive(value));
        let is_pure = is_primitive || one.init.iter().all(|value| self.is_pure(value));
        self.declare(symbol.filter(|_| is_pure), one.span, slot, |reader| {
            reader.push(Token::Open(AstType::VariableDeclaration as u8, all.kind as u8));
            reader.visit_variable_declarator(one);
            reader.push(Token::Close);
        });
        for id in one.id.get_binding_identifiers() {
            let is_constant = is_primitive && symbol.is_some();
            self.initialize(id, if is_constant { Value::Primitive } else { Value::Unknown });
        }
    }

    pub(super) fn note_variables(&mut self, kind: VariableDeclarationKind, declarator: &VariableDeclarator) {
        self.has_unknown_syntax |= kind.is_using();
        if kind == VariableDeclarationKind::Var && !self.open.caught_names.is_empty() {
            let is_caught = |id: &&BindingIdentifier| self.open.caught_names.contains(&id.name.as_str());
            let shares_a_name = declarator.id.get_binding_identifiers().iter().any(is_caught);
            self.reflection().has_unclear_scopes |= shares_a_name;
        }
    }

    pub(super) fn function_declaration(&mut self, function: &Function<'r>, list_start: u32) {
        let symbol = function.id.as_ref().and_then(|id| self.declared_once(id));
        self.declare(symbol, function.span, list_start, |reader| {
            reader.visit_function(function, ScopeFlags::Function);
        });
    }

    pub(super) fn class_declaration(&mut self, class: &Class<'r>) {
        let symbol = class.id.as_ref().and_then(|id| self.declared_once(id));
        let symbol = symbol.filter(|_| self.is_pure_class(class));
        self.declare(symbol, class.span, self.slot(), |reader| reader.visit_class(class));
        class.id.iter().for_each(|id| self.initialize(id, Value::Class));
    }

    /// With a symbol, what `read` gives becomes that symbol's declaration. Without one, it is an effect.
    pub(super) fn declare(
        &mut self,
        symbol: Option<SymbolId>,
        span: oxc_span::Span,
        slot: u32,
        read: impl FnOnce(&mut Self),
    ) {
        let Some(id) = symbol else {
            self.push(Token::Statement(span.start));
            return read(self);
        };
        let naming = Naming { symbol, label: self.program.symbol(id).name, ..Naming::default() };
        let unit = self.unit(UnitKind::Declaration { slot }, span.into(), naming, read);
        self.program.symbols[id as usize].declaration = Some(unit);
    }

    pub(super) fn initialize(&mut self, id: &BindingIdentifier, value: Value) {
        let symbol = id.symbol_id();
        let value = if self.program.symbol(our_id(symbol)).is_reassigned { Value::Unknown } else { value };
        self.initialized[symbol.index()] = Some(Initialized { unit: self.open.id, value });
    }

    fn declared_once(&self, id: &BindingIdentifier) -> Option<SymbolId> {
        let symbol = id.symbol_id();
        let is_only = self.scoping.symbol_redeclarations(symbol).is_empty()
            && self.scoping.symbol_span(symbol) == id.span;
        (is_only && id.name != "arguments").then(|| our_id(symbol))
    }

    pub(super) fn slot(&self) -> u32 {
        (self.pending.len() - self.open.start) as u32
    }
}
