//! What is noted of a node besides its tokens: the names that it gives, and how it depends on names.

use oxc_ast::{
    AstKind,
    ast::{AssignmentTarget, BindingPattern, Expression, Statement, StaticMemberExpression},
};

use super::{Reader, our_id};
use crate::change::script::program::Goal;

impl<'r> Reader<'r> {
    pub(super) fn note(&mut self, node: AstKind<'r>) {
        match node {
            AstKind::VariableDeclaration(all) => {
                all.declarations.iter().for_each(|one| self.note_variables(all.kind, one));
            }
            AstKind::VariableDeclarator(it) => self.name_by_pattern(&it.id, it.init.as_ref()),
            AstKind::FormalParameter(it) => self.name_by_pattern(&it.pattern, it.initializer.as_deref()),
            AstKind::AssignmentPattern(it) => self.name_by_pattern(&it.left, Some(&it.right)),
            AstKind::AssignmentExpression(it) => self.name_by_target(&it.left, &it.right),
            AstKind::AssignmentTargetWithDefault(it) => self.name_by_target(&it.binding, &it.init),
            AstKind::PropertyDefinition(it) => {
                let (symbol, label) = (self.key_symbol(&it.key), self.key_label(&it.key, it.computed));
                it.value.iter().for_each(|value| self.name_value(value, symbol, label));
            }
            AstKind::StaticMemberExpression(it) => self.note_member(it),
            AstKind::CallExpression(it) => {
                self.reflection().has_direct_eval |= it.callee.is_specific_id("eval");
                if let Some(callee) = self.binding_in(&it.callee) {
                    self.program.symbols[callee as usize].is_called = true;
                }
            }
            AstKind::NewExpression(it) => self.note_constructor(&it.callee),
            AstKind::WithStatement(_) => self.reflection().has_unclear_scopes = true,
            AstKind::ImportMeta(_) => self.program.goal = Goal::Module,
            AstKind::AwaitExpression(_) if !self.open.is_in_function => self.program.goal = Goal::Module,
            AstKind::ImportExpression(it) => self.has_unknown_syntax |= it.phase.is_some(),
            AstKind::Decorator(_)
            | AstKind::AccessorProperty(_)
            | AstKind::V8IntrinsicExpression(_)
            | AstKind::TSTypeAnnotation(_) => self.has_unknown_syntax = true,
            _ => {}
        }
    }

    /// For a statement that is in no list: the body of `if`, or one in `switch`.
    pub(super) fn note_statement(&mut self, statement: &Statement) {
        let is_function = matches!(statement, Statement::FunctionDeclaration(_));
        self.reflection().has_sloppy_block_function |= is_function && !self.open.is_strict;
    }

    fn note_member(&mut self, member: &StaticMemberExpression) {
        match member.property.name.as_str() {
            "name" => {
                let is_constructor = match &member.object {
                    Expression::NewTarget(_) => true,
                    Expression::ThisExpression(_) => self.open.is_static,
                    object => {
                        object.as_member_expression().and_then(|it| it.static_property_name())
                            == Some("constructor")
                    }
                };
                self.reflection().reads_constructor_name |= is_constructor;
            }
            "message" | "stack" => self.reflection().reads_error_text = true,
            "prototype" => self.note_constructor(&member.object),
            _ => {}
        }
    }

    fn note_constructor(&mut self, expression: &Expression) {
        if let Some(symbol) = self.binding_in(expression) {
            self.program.symbols[symbol as usize].is_constructor = true;
        }
    }

    fn name_by_pattern(&mut self, pattern: &BindingPattern, value: Option<&Expression>) {
        if let (BindingPattern::BindingIdentifier(id), Some(value)) = (pattern, value) {
            self.name_value(value, Some(our_id(id.symbol_id())), id.span);
        }
    }

    fn name_by_target(&mut self, target: &AssignmentTarget, value: &Expression) {
        match target {
            AssignmentTarget::AssignmentTargetIdentifier(it) => {
                self.name_value(value, self.resolve(it), it.span)
            }
            AssignmentTarget::StaticMemberExpression(it) => self.name_value(value, None, it.property.span),
            _ => {}
        }
    }
}
