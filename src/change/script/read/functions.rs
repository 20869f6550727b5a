//! Reads functions and classes, each into a unit with the range and the name that the engine gives it.

use std::collections::HashMap;

use oxc_ast::ast::{
    BindingIdentifier, Class, ClassBody, ClassElement, Expression, FormalParameters, Function,
    MethodDefinition, ObjectProperty, PropertyKey, PropertyKind,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::ScopeFlags;
use oxc_span::GetSpan;

use super::{Naming, Reader, our_id, purity::Value};
use crate::change::script::{
    program::{Signature, Symbol, SymbolId, Token, UnitKind},
    text::Span,
};

impl<'r> Reader<'r> {
    pub(super) fn function(&mut self, function: &Function<'r>) {
        let signature = Signature {
            is_arrow: false,
            is_async: function.r#async,
            is_generator: function.generator,
            says_use_strict: function.has_use_strict_directive(),
            length: length(&function.params),
        };
        self.has_unknown_syntax |= function.body.is_none() || function.return_type.is_some();
        let id = function.id.as_ref();
        self.nested(UnitKind::Function(signature), function.span, id, function.is_declaration(), |reader| {
            reader.parameters(&function.params);
            function.body.iter().for_each(|body| reader.visit_function_body(body));
        });
    }

    pub(super) fn arrow(&mut self, arrow: &oxc_ast::ast::ArrowFunctionExpression<'r>) {
        let signature = Signature {
            is_arrow: true,
            is_async: arrow.r#async,
            is_generator: false,
            says_use_strict: false,
            length: length(&arrow.params),
        };
        self.has_unknown_syntax |= arrow.return_type.is_some();
        self.nested(UnitKind::Function(signature), arrow.span, None, false, |reader| {
            reader.parameters(&arrow.params);
            reader.visit_arrow_function_body(&arrow.body);
        });
    }

    fn parameters(&mut self, parameters: &FormalParameters<'r>) {
        self.visit_formal_parameters(parameters);
        for id in parameters.items.iter().filter_map(|item| item.pattern.get_binding_identifier()) {
            self.initialize(id, Value::Unknown);
        }
    }

    pub(super) fn class(&mut self, class: &Class<'r>) {
        self.has_unknown_syntax |= !class.decorators.is_empty();
        self.nested(UnitKind::Class, class.span, class.id.as_ref(), class.is_declaration(), |reader| {
            class.heritage.iter().for_each(|heritage| reader.visit_class_heritage(heritage));
            reader.class_body(&class.body);
        });
    }

    fn class_body(&mut self, body: &ClassBody<'r>) {
        let mut private_names = HashMap::new();
        for element in &body.body {
            if let Some(PropertyKey::PrivateIdentifier(key)) = element.property_key() {
                let symbol = self.new_symbol(Symbol { name: key.span.into(), ..Symbol::default() });
                private_names.insert(key.name.as_str(), symbol);
            }
            if !matches!(element, ClassElement::MethodDefinition(_)) {
                let Span { start, end } = element.span().into();
                let bare = self.program.text.at(Span { start, end }).trim_end_matches(';').trim_end();
                let ends = [start + bare.len() as u32, end, body.span.end];
                self.program.initializer_ends.extend(ends.map(|end| self.program.text.utf16(end)));
            }
        }
        self.private_names.push(private_names);
        walk::walk_class_body(self, body);
        self.private_names.pop();
    }

    pub(super) fn private_symbol(&self, name: &str) -> Option<SymbolId> {
        self.private_names.iter().rev().find_map(|names| names.get(name).copied())
    }

    pub(super) fn key_symbol(&self, key: &PropertyKey) -> Option<SymbolId> {
        self.private_symbol(key.private_name()?.as_str())
    }

    pub(super) fn method(&mut self, method: &MethodDefinition<'r>) {
        self.has_unknown_syntax |= !method.decorators.is_empty();
        self.visit_property_key(&method.key);
        let start = method.span.start;
        self.naming = Some(Naming {
            value: method.value.span.start,
            symbol: self.key_symbol(&method.key),
            label: self.key_label(&method.key, method.computed).into(),
            method_start: Some(if method.r#static { self.after_static(start) } else { start }),
            is_static: method.r#static,
        });
        self.visit_function(&method.value, ScopeFlags::Function);
    }

    pub(super) fn property(&mut self, property: &ObjectProperty<'r>) {
        self.visit_property_key(&property.key);
        self.name_value(&property.value, None, self.key_label(&property.key, property.computed));
        if let Some(naming) = &mut self.naming
            && (property.method || property.kind != PropertyKind::Init)
        {
            naming.method_start = Some(property.span.start);
        }
        self.visit_expression(&property.value);
    }

    /// Numbers make poor labels: webpack keys its modules by them.
    pub(super) fn key_label(&self, key: &PropertyKey, is_computed: bool) -> oxc_span::Span {
        match key.as_expression() {
            None => key.span(),
            Some(Expression::StringLiteral(name)) if !is_computed => name.span.shrink(1),
            Some(_) => oxc_span::Span::default(),
        }
    }

    /// A static method's text starts at the first token after `static`.
    fn after_static(&self, start: u32) -> u32 {
        let mut rest = self.source[start as usize + "static".len()..].trim_start();
        while let Some(end) = [("//", "\n"), ("/*", "*/")]
            .iter()
            .find_map(|(open, close)| Some(rest.strip_prefix(open)?.find(close)? + open.len() + close.len()))
        {
            rest = rest[end..].trim_start();
        }
        (self.source.len() - rest.len()) as u32
    }

    fn nested(
        &mut self,
        kind: UnitKind,
        span: oxc_span::Span,
        id: Option<&BindingIdentifier<'r>>,
        is_declaration: bool,
        read: impl FnOnce(&mut Self),
    ) {
        let mut naming = self.naming.take().filter(|naming| naming.value == span.start).unwrap_or_default();
        if let Some(id) = id {
            naming.symbol = Some(our_id(id.symbol_id()));
            if naming.label.start == naming.label.end {
                naming.label = id.span.into();
            }
        }
        // A declaration's name belongs to the scope around it, and an expression's to its own.
        id.filter(|_| is_declaration).inspect(|id| self.visit_binding_identifier(id));
        let span = Span { start: naming.method_start.unwrap_or(span.start), end: span.end };
        let unit = self.unit(kind, span, naming, |reader| {
            id.filter(|_| !is_declaration).inspect(|id| reader.visit_binding_identifier(id));
            read(reader);
        });
        self.push(Token::Nested(unit));
    }
}

fn length(parameters: &FormalParameters) -> u32 {
    parameters.items.iter().take_while(|item| item.initializer.is_none()).count() as u32
}
