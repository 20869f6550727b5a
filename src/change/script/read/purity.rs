//! Which expressions can be evaluated, or not, with nobody the wiser: they run no code and can't throw.
//!
//! `@__PURE__` comments are not trusted. A few built-ins are trusted to do what the standard says.

use oxc_ast::ast::{
    Argument, ArrayExpressionElement, BinaryOperator, Class, ClassElement, Expression, IdentifierReference,
    ObjectPropertyKind, UnaryOperator,
};

use super::Reader;
use crate::change::script::program::UnitId;

/// A binding whose declaration has been passed.
#[derive(Clone, Copy)]
pub struct Initialized {
    /// Only this unit's code is sure to come after it. A nested function may be called sooner.
    pub unit: UnitId,
    pub value: Value,
}

/// What a binding is sure to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Primitive,
    Class,
    Unknown,
}

impl Reader<'_> {
    pub(super) fn is_pure(&self, expression: &Expression) -> bool {
        match expression {
            Expression::FunctionExpression(_)
            | Expression::ArrowFunctionExpression(_)
            | Expression::RegExpLiteral(_)
            | Expression::BigIntLiteral(_) => true,
            Expression::Identifier(reference) if self.is_readable(reference) => true,
            Expression::ClassExpression(class) => self.is_pure_class(class),
            Expression::ArrayExpression(array) => array.elements.iter().all(|element| match element {
                ArrayExpressionElement::Elision(_) => true,
                _ => element.as_expression().is_some_and(|element| self.is_pure(element)),
            }),
            Expression::ObjectExpression(object) => object.properties.iter().all(|property| match property {
                ObjectPropertyKind::ObjectProperty(it) => !it.computed && self.is_pure(&it.value),
                ObjectPropertyKind::SpreadProperty(_) => false,
            }),
            Expression::LogicalExpression(it) => self.is_pure(&it.left) && self.is_pure(&it.right),
            Expression::ConditionalExpression(it) => {
                [&it.test, &it.consequent, &it.alternate].into_iter().all(|part| self.is_pure(part))
            }
            Expression::NewExpression(it) => match (self.global(&it.callee), &it.arguments[..]) {
                (Some("Map" | "Set" | "WeakMap" | "WeakSet"), []) => true,
                (Some("Set"), [items @ Argument::ArrayExpression(_)]) => self.is_pure(items.to_expression()),
                _ => false,
            },
            Expression::CallExpression(call) => match &call.arguments[..] {
                [only] => only.as_expression().is_some_and(|only| self.is_pure_call(&call.callee, only)),
                _ => false,
            },
            _ => self.is_primitive(expression),
        }
    }

    fn is_pure_call(&self, callee: &Expression, argument: &Expression) -> bool {
        let callee = match callee {
            Expression::StaticMemberExpression(it) => (self.global(&it.object), it.property.name.as_str()),
            _ => (self.global(callee), ""),
        };
        match (callee, argument) {
            ((Some("Symbol"), "" | "for"), _) => self.is_primitive(argument),
            ((Some("Object"), "create"), Expression::NullLiteral(_)) => true,
            (
                (Some("Object"), "freeze"),
                Expression::ObjectExpression(_) | Expression::ArrayExpression(_),
            ) => self.is_pure(argument),
            _ => false,
        }
    }

    pub(super) fn is_pure_class(&self, class: &Class) -> bool {
        let is_class = |base: &Expression| match base {
            Expression::Identifier(reference) if self.value_of(reference) == Some(Value::Class) => true,
            _ => self.global(base) == Some("Error"),
        };
        let is_pure_element = |element: &ClassElement| match element {
            ClassElement::MethodDefinition(method) => !method.computed,
            ClassElement::PropertyDefinition(field) => {
                !field.computed && (!field.r#static || field.value.iter().all(|value| self.is_pure(value)))
            }
            _ => false,
        };
        class.heritage.iter().all(|heritage| is_class(&heritage.expression))
            && class.body.body.iter().all(is_pure_element)
    }

    /// Whether it is pure, and gives what any operator takes: no object, symbol or big integer.
    pub(super) fn is_primitive(&self, expression: &Expression) -> bool {
        match expression {
            Expression::BooleanLiteral(_)
            | Expression::NullLiteral(_)
            | Expression::NumericLiteral(_)
            | Expression::StringLiteral(_) => true,
            Expression::Identifier(reference) => {
                self.value_of(reference) == Some(Value::Primitive)
                    || matches!(self.global(expression), Some("undefined" | "NaN" | "Infinity"))
            }
            Expression::TemplateLiteral(it) => it.expressions.iter().all(|part| self.is_primitive(part)),
            Expression::UnaryExpression(it) => match it.operator {
                UnaryOperator::Delete => false,
                UnaryOperator::LogicalNot | UnaryOperator::Void | UnaryOperator::Typeof => {
                    self.is_pure(&it.argument)
                }
                _ => self.is_primitive(&it.argument),
            },
            Expression::BinaryExpression(it) => {
                !matches!(it.operator, BinaryOperator::In | BinaryOperator::Instanceof)
                    && self.is_primitive(&it.left)
                    && self.is_primitive(&it.right)
            }
            _ => false,
        }
    }

    /// Whether the binding is surely out of its temporal dead zone.
    fn is_readable(&self, reference: &IdentifierReference) -> bool {
        let symbol = self.scoping.get_reference(reference.reference_id()).symbol_id();
        let is_function = |symbol| {
            self.scoping.symbol_flags(symbol).is_function()
                && self.scoping.symbol_redeclarations(symbol).is_empty()
        };
        self.value_of(reference).is_some() || symbol.is_some_and(is_function)
    }

    fn value_of(&self, reference: &IdentifierReference) -> Option<Value> {
        let initialized = self.initialized[self.resolve(reference)? as usize]?;
        (initialized.unit == self.open.id).then_some(initialized.value)
    }

    pub(super) fn global<'e>(&self, expression: &'e Expression) -> Option<&'e str> {
        match expression {
            Expression::Identifier(it) if self.resolve(it).is_none() => Some(it.name.as_str()),
            _ => None,
        }
    }
}
