//! Reads imports and exports into the module's record. They are no tokens, since bundlers rename them at will.

use oxc_ast::{
    AstType,
    ast::{
        BindingIdentifier, Declaration, ExportDefaultDeclarationKind as Exported, ImportDeclaration,
        ImportDeclarationSpecifier as Specifier, ModuleDeclaration, ModuleExportName, StringLiteral,
        WithClause,
    },
};
use oxc_ast_visit::Visit;
use oxc_semantic::ScopeFlags;
use oxc_span::GetSpan;

use super::{Reader, our_id};
use crate::change::script::program::{Goal, Import, Request, Symbol, SymbolId, Token};

impl<'r> Reader<'r> {
    pub(super) fn module_declaration(&mut self, declaration: &ModuleDeclaration<'r>, list_start: u32) {
        self.program.goal = Goal::Module;
        match declaration {
            ModuleDeclaration::ImportDeclaration(it) => self.import_declaration(it),
            ModuleDeclaration::ExportAllDeclaration(it) => {
                let request = self.request(&it.source, it.with_clause.as_deref());
                match &it.exported {
                    Some(name) => self.export_from(name, request, None),
                    None => self.program.module.stars.push(request),
                }
            }
            ModuleDeclaration::ExportFromDeclaration(it) => {
                let request = self.request(&it.source, it.with_clause.as_deref());
                for specifier in &it.specifiers {
                    self.export_from(&specifier.exported, request, Some(specifier.local.name().as_str()));
                }
            }
            ModuleDeclaration::ExportNamedDeclaration(it) => {
                for specifier in &it.specifiers {
                    let symbol = match &specifier.local {
                        ModuleExportName::IdentifierReference(local) => self.resolve(local),
                        _ => None,
                    };
                    match symbol {
                        Some(symbol) => self.export(specifier.exported.name().as_str(), symbol),
                        None => self.has_unknown_syntax = true,
                    }
                }
            }
            ModuleDeclaration::ExportDeclaration(it) => {
                self.declaration(&it.declaration, list_start);
                for id in declared_by(&it.declaration) {
                    self.export(id.name.as_str(), our_id(id.symbol_id()));
                }
            }
            ModuleDeclaration::ExportDefaultDeclaration(it) => {
                let symbol = self.default_export(&it.declaration, list_start);
                self.export("default", symbol);
            }
            _ => self.has_unknown_syntax = true,
        }
    }

    fn import_declaration(&mut self, declaration: &ImportDeclaration) {
        self.has_unknown_syntax |= declaration.phase.is_some();
        let request = self.request(&declaration.source, declaration.with_clause.as_deref());
        for specifier in declaration.specifiers.iter().flatten() {
            let name = match specifier {
                Specifier::ImportSpecifier(it) => Some(it.imported.name().as_str()),
                Specifier::ImportDefaultSpecifier(_) => Some("default"),
                Specifier::ImportNamespaceSpecifier(_) => None,
            };
            self.import(our_id(specifier.local().symbol_id()), request, name);
        }
    }

    fn default_export(&mut self, exported: &Exported<'r>, list_start: u32) -> SymbolId {
        let (is_pure, slot) = match exported {
            Exported::FunctionDeclaration(function) => match &function.id {
                Some(id) => {
                    self.function_declaration(function, list_start);
                    return our_id(id.symbol_id());
                }
                None => (true, list_start),
            },
            Exported::ClassDeclaration(class) => match &class.id {
                Some(id) => {
                    self.class_declaration(class);
                    return our_id(id.symbol_id());
                }
                None => (self.is_pure_class(class), self.slot()),
            },
            _ => (exported.as_expression().is_some_and(|value| self.is_pure(value)), self.slot()),
        };
        let symbol = self.new_symbol(Symbol::default());
        self.declare(is_pure.then_some(symbol), exported.span(), slot, |reader| {
            let is_hoisted = matches!(exported, Exported::FunctionDeclaration(_));
            reader.push(Token::Open(AstType::ExportDefaultDeclaration as u8, is_hoisted.into()));
            reader.push(Token::Declares(symbol));
            match exported {
                Exported::FunctionDeclaration(function) => {
                    reader.visit_function(function, ScopeFlags::Function)
                }
                _ => reader.visit_export_default_declaration_kind(exported),
            }
            reader.push(Token::Close);
        });
        symbol
    }

    fn request(&mut self, source: &StringLiteral, attributes: Option<&WithClause>) -> usize {
        let attributes = attributes.map(|clause| clause.span.into()).unwrap_or_default();
        self.program.module.requests.push(Request { specifier: source.value.to_string(), attributes });
        self.program.module.requests.len() - 1
    }

    fn import(&mut self, symbol: SymbolId, request: usize, name: Option<&str>) {
        let imports = &mut self.program.module.imports;
        self.program.symbols[symbol as usize].import = Some(imports.len() as u32);
        imports.push(Import { request, name: name.map(String::from) });
    }

    fn export_from(&mut self, exported: &ModuleExportName, request: usize, imported: Option<&str>) {
        let symbol = self.new_symbol(Symbol::default());
        self.import(symbol, request, imported);
        self.export(exported.name().as_str(), symbol);
    }

    fn export(&mut self, name: &str, symbol: SymbolId) {
        self.program.module.exports.insert(name.into(), symbol);
    }
}

fn declared_by<'d, 'r>(declaration: &'d Declaration<'r>) -> Vec<&'d BindingIdentifier<'r>> {
    match declaration {
        Declaration::VariableDeclaration(it) => {
            it.declarations.iter().flat_map(|one| one.id.get_binding_identifiers()).collect()
        }
        _ => declaration.id().into_iter().collect(),
    }
}
