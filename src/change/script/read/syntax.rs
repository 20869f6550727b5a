//! Turns each node into tokens. Two nodes give the same tokens only if they mean the same.

use oxc_ast::{AstKind, AstType, ast::*};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use oxc_span::Span;

use super::{Reader, our_id};
use crate::change::script::program::Token;

/// What tells a node from others of its type, besides its children. `{ a }` and `{ a: a }` are not told apart.
fn variant(node: AstKind) -> u8 {
    let bits = |flags: &[bool]| flags.iter().fold(0, |bits, &flag| bits << 1 | u8::from(flag));
    match node {
        AstKind::UnaryExpression(it) => it.operator as u8,
        AstKind::BinaryExpression(it) => it.operator as u8,
        AstKind::LogicalExpression(it) => it.operator as u8,
        AstKind::AssignmentExpression(it) => it.operator as u8,
        AstKind::UpdateExpression(it) => (it.operator as u8) << 1 | bits(&[it.prefix]),
        AstKind::StaticMemberExpression(it) => bits(&[it.optional]),
        AstKind::ComputedMemberExpression(it) => bits(&[it.optional]),
        AstKind::PrivateFieldExpression(it) => bits(&[it.optional]),
        AstKind::CallExpression(it) => bits(&[it.optional]),
        AstKind::YieldExpression(it) => bits(&[it.delegate]),
        AstKind::VariableDeclaration(it) => it.kind as u8,
        AstKind::ForStatement(it) => bits(&[it.init.is_some(), it.test.is_some(), it.update.is_some()]),
        AstKind::ForOfStatement(it) => bits(&[it.r#await]),
        AstKind::SwitchCase(it) => bits(&[it.test.is_some()]),
        AstKind::BindingProperty(it) => bits(&[it.computed]),
        AstKind::AssignmentTargetPropertyProperty(it) => bits(&[it.computed]),
        AstKind::PropertyDefinition(it) => bits(&[it.computed, it.r#static]),
        AstKind::MethodDefinition(it) => (it.kind as u8) << 2 | bits(&[it.computed, it.r#static]),
        AstKind::ObjectProperty(it) => {
            let is_own_proto = it.shorthand && it.key.is_specific_id("__proto__");
            (it.kind as u8) << 3 | bits(&[it.computed, it.method, is_own_proto])
        }
        _ => 0,
    }
}

impl<'r> Reader<'r> {
    fn node(&mut self, node: AstKind<'r>, children: impl FnOnce(&mut Self)) {
        self.enter_node(node);
        children(self);
        self.leave_node(node);
    }

    fn word(&mut self, span: Span) {
        self.push(Token::Word(span.into()));
    }

    fn string(&mut self, raw: Span, value: &str) {
        if raw.size() as usize != value.len() {
            self.program.unescaped.insert(raw.start, value.into());
        }
        self.push(Token::String(raw.into()));
    }

    fn hole(&mut self) {
        self.pending.extend([Token::Open(AstType::Elision as u8, 0), Token::Close]);
    }
}

impl<'r> Visit<'r> for Reader<'r> {
    fn enter_node(&mut self, node: AstKind<'r>) {
        self.note(node);
        self.push(match node {
            AstKind::ImportExpression(_) => Token::Import,
            _ => Token::Open(node.ty() as u8, variant(node)),
        });
        if let AstKind::StaticMemberExpression(it) = node
            && it.property.name == "name"
            && self.binding_in(&it.object).is_some()
        {
            self.push(Token::NameOf);
        }
    }

    fn leave_node(&mut self, _: AstKind<'r>) {
        self.push(Token::Close);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'r>) {
        self.push(self.resolve(it).map_or(Token::Word(it.span.into()), Token::Refers));
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'r>) {
        self.reflection().has_unclear_scopes |= it.name == "arguments";
        self.push(Token::Declares(our_id(it.symbol_id())));
    }

    fn visit_private_identifier(&mut self, it: &PrivateIdentifier<'r>) {
        self.push(self.private_symbol(it.name.as_str()).map_or(Token::Word(it.span.into()), Token::Refers));
    }

    fn visit_identifier_name(&mut self, it: &IdentifierName<'r>) {
        self.word(it.span);
    }

    fn visit_this_expression(&mut self, it: &ThisExpression) {
        self.word(it.span);
    }

    fn visit_null_literal(&mut self, it: &NullLiteral) {
        self.word(it.span);
    }

    fn visit_boolean_literal(&mut self, it: &BooleanLiteral) {
        self.word(it.span);
    }

    fn visit_numeric_literal(&mut self, it: &NumericLiteral<'r>) {
        self.word(it.span);
    }

    fn visit_big_int_literal(&mut self, it: &BigIntLiteral<'r>) {
        self.word(it.span);
    }

    fn visit_reg_exp_literal(&mut self, it: &RegExpLiteral<'r>) {
        self.word(it.span);
    }

    fn visit_string_literal(&mut self, it: &StringLiteral<'r>) {
        self.string(it.span.shrink(1), it.value.as_str());
    }

    fn visit_template_element(&mut self, it: &TemplateElement<'r>) {
        self.string(it.span, it.value.cooked.unwrap_or(it.value.raw).as_str());
    }

    /// With no substitution it is a string, and some minifiers write every string so.
    fn visit_template_literal(&mut self, it: &TemplateLiteral<'r>) {
        match &it.quasis[..] {
            [only] => self.visit_template_element(only),
            _ => walk::walk_template_literal(self, it),
        }
    }

    fn visit_labeled_statement(&mut self, it: &LabeledStatement<'r>) {
        self.open.labels.push(it.label.name.as_str());
        walk::walk_labeled_statement(self, it);
        self.open.labels.pop();
    }

    fn visit_label_identifier(&mut self, it: &LabelIdentifier<'r>) {
        let outwards = self.open.labels.iter().rev().position(|&label| it.name == label);
        self.push(outwards.map_or(Token::Word(it.span.into()), |count| Token::Label(count as u32)));
    }

    fn visit_catch_clause(&mut self, it: &CatchClause<'r>) {
        let before = self.open.caught_names.len();
        let caught = it.param.iter().flat_map(|parameter| parameter.pattern.get_binding_identifiers());
        self.open.caught_names.extend(caught.map(|id| id.name.as_str()));
        walk::walk_catch_clause(self, it);
        self.open.caught_names.truncate(before);
    }

    fn visit_array_pattern(&mut self, it: &ArrayPattern<'r>) {
        self.node(AstKind::ArrayPattern(self.alloc(it)), |reader| {
            for element in &it.elements {
                match element {
                    Some(pattern) => reader.visit_binding_pattern(pattern),
                    None => reader.hole(),
                }
            }
            it.rest.iter().for_each(|rest| reader.visit_binding_rest_element(rest));
        });
    }

    fn visit_array_assignment_target(&mut self, it: &ArrayAssignmentTarget<'r>) {
        self.node(AstKind::ArrayAssignmentTarget(self.alloc(it)), |reader| {
            for element in &it.elements {
                match element {
                    Some(target) => reader.visit_assignment_target_maybe_default(target),
                    None => reader.hole(),
                }
            }
            it.rest.iter().for_each(|rest| reader.visit_assignment_target_rest(rest));
        });
    }

    /// Writes `({ a = 1 } = b)` out as `({ a: a = 1 } = b)`.
    fn visit_assignment_target_property_identifier(&mut self, it: &AssignmentTargetPropertyIdentifier<'r>) {
        self.push(Token::Open(AstType::AssignmentTargetPropertyProperty as u8, 0));
        self.word(it.binding.span);
        if let Some(default) = &it.init {
            self.push(Token::Open(AstType::AssignmentTargetWithDefault as u8, 0));
            self.visit_identifier_reference(&it.binding);
            self.name_value(default, self.resolve(&it.binding), it.binding.span);
            self.visit_expression(default);
            self.push(Token::Close);
        } else {
            self.visit_identifier_reference(&it.binding);
        }
        self.push(Token::Close);
    }

    fn visit_statement(&mut self, it: &Statement<'r>) {
        self.note_statement(it);
        walk::walk_statement(self, it);
    }

    fn visit_block_statement(&mut self, it: &BlockStatement<'r>) {
        self.node(AstKind::BlockStatement(self.alloc(it)), |reader| reader.list(&it.body, false));
    }

    fn visit_function_body(&mut self, it: &FunctionBody<'r>) {
        self.node(AstKind::FunctionBody(self.alloc(it)), |reader| {
            reader.directives(&it.directives);
            reader.list(&it.statements, true);
        });
    }

    fn visit_function(&mut self, it: &Function<'r>, _: ScopeFlags) {
        self.function(it);
    }

    fn visit_arrow_function_expression(&mut self, it: &ArrowFunctionExpression<'r>) {
        self.arrow(it);
    }

    fn visit_class(&mut self, it: &Class<'r>) {
        self.class(it);
    }

    fn visit_method_definition(&mut self, it: &MethodDefinition<'r>) {
        self.node(AstKind::MethodDefinition(self.alloc(it)), |reader| reader.method(it));
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'r>) {
        self.node(AstKind::ObjectProperty(self.alloc(it)), |reader| reader.property(it));
    }
}
