//! Imports point one way only: in no crate do files or folders depend on each other in a circle.
//! A module's own items count as one more sibling of its children. Cargo forbids circles of crates.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    process::Command,
};

use proc_macro2::{TokenStream, TokenTree};
use syn::{Attribute, Item, UseTree, Visibility, visit::Visit};

use crate::support::{ROOT, text};

/// The segments of a path. A module is named by its path from the crate's root.
type Names = Vec<String>;

#[derive(Default)]
struct Module {
    defined: BTreeSet<String>,
    imported: BTreeMap<String, Names>,
    globs: Vec<Names>,
    /// Every path that it uses. A re-export is no use: its users depend on the defining file.
    used: BTreeSet<Names>,
}

fn is_test_only(attributes: &[Attribute]) -> bool {
    let mut lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.any(|list| list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}

impl Module {
    fn import(&mut self, tree: &UseTree, mut path: Names, is_used: bool) {
        let mut bind = |name: &syn::Ident, alias: Option<&syn::Ident>| {
            path.extend((name != "self").then(|| name.to_string()));
            let alias = alias.map_or_else(|| path[path.len() - 1].clone(), ToString::to_string);
            self.imported.insert(alias, path.clone());
        };
        match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, is_used);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.import(it, path.clone(), is_used));
            }
            UseTree::Name(name) => bind(&name.ident, None),
            UseTree::Rename(name) => bind(&name.ident, Some(&name.rename)),
            UseTree::Glob(_) => self.globs.push(path.clone()),
        }
        self.used.extend(is_used.then_some(path));
    }

    /// Finds the paths in a macro's arguments, which `syn` leaves unparsed.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Names::new(), 0);
        for token in tokens {
            match token {
                TokenTree::Punct(punct) if punct.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
                TokenTree::Ident(name) => {
                    self.used.insert(std::mem::replace(&mut path, vec![name.to_string()]));
                }
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Punct(_) | TokenTree::Literal(_) => {}
            }
            colons = 0;
        }
        self.used.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&item.tree, Names::new(), matches!(item.vis, Visibility::Inherited));
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        if !is_test_only(&item.attrs) {
            syn::visit::visit_impl_item_fn(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.used.insert(path.segments.iter().map(|step| step.ident.to_string()).collect());
        syn::visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.scan(call.tokens.clone());
    }
}

#[derive(Default)]
struct Crate(BTreeMap<Names, Module>);

impl Crate {
    fn load(&mut self, name: Names, items: &[Item], folder: &Path) {
        let mut module = Module::default();
        for item in items {
            let (attributes, defines) = match item {
                Item::Const(it) => (&it.attrs, Some(&it.ident)),
                Item::Enum(it) => (&it.attrs, Some(&it.ident)),
                Item::Fn(it) => (&it.attrs, Some(&it.sig.ident)),
                Item::Impl(it) => (&it.attrs, None),
                Item::Macro(it) => (&it.attrs, it.ident.as_ref()),
                Item::Mod(it) => (&it.attrs, None),
                Item::Static(it) => (&it.attrs, Some(&it.ident)),
                Item::Struct(it) => (&it.attrs, Some(&it.ident)),
                Item::Trait(it) => (&it.attrs, Some(&it.ident)),
                Item::Type(it) => (&it.attrs, Some(&it.ident)),
                Item::Use(it) => (&it.attrs, None),
                _ => continue,
            };
            if is_test_only(attributes) {
                continue;
            }
            module.defined.extend(defines.map(ToString::to_string));
            let Item::Mod(child) = item else {
                module.visit_item(item);
                continue;
            };
            let inner = folder.join(child.ident.to_string());
            let items = child.content.clone().map(|(_, items)| items).unwrap_or_else(|| {
                let flat = inner.with_extension("rs");
                parse(&if flat.exists() { flat } else { inner.join("mod.rs") })
            });
            self.load([&name[..], &[child.ident.to_string()]].concat(), &items, &inner);
        }
        self.0.insert(name, module);
    }

    /// The module that defines what `path` names in module `at`. `None` for a module itself, a
    /// local name, or an item of another crate. `depth` ends imports that lead back to themselves.
    fn definer(&self, at: &[String], path: &[String], depth: usize) -> Option<Names> {
        let (module, (first, rest)) = (self.0.get(at).filter(|_| depth < 6)?, path.split_first()?);
        let child = [at, &path[..1]].concat();
        let through = |to: &Names, rest| self.definer(at, &[&to[..], rest].concat(), depth + 1);
        match first.as_str() {
            "crate" => self.definer(&[], rest, depth),
            "self" => self.definer(at, rest, depth),
            "super" => self.definer(at.split_last()?.1, rest, depth),
            _ if !rest.is_empty() && self.0.contains_key(&child) => {
                self.definer(&child, rest, depth)
            }
            _ if module.defined.contains(first) => Some(at.to_vec()),
            _ => match module.imported.get(first) {
                Some(import) => through(import, rest),
                None => module.globs.iter().find_map(|glob| through(glob, path)),
            },
        }
    }

    /// For each module, the siblings that it depends on, each with one use that shows it.
    fn dependencies(&self) -> BTreeMap<String, BTreeMap<String, String>> {
        let mut graph = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (user, module) in &self.0 {
            for path in &module.used {
                let Some(definer) = self.definer(user, path, 0).filter(|it| it != user) else {
                    continue;
                };
                let shared = user.iter().zip(&definer).take_while(|(a, b)| a == b).count();
                let sibling = |name: &Names| match name.get(..=shared) {
                    Some(child) => child.join("/"),
                    None => format!("{}/(own items)", name.join("/")),
                };
                let example = format!("{} uses {}", user.join("/"), path.join("::"));
                graph.entry(sibling(user)).or_default().insert(sibling(&definer), example);
            }
        }
        graph
    }
}

fn parse(file: &Path) -> Vec<Item> {
    let source = fs::read_to_string(file).unwrap_or_else(|e| panic!("{}: {e}", file.display()));
    syn::parse_file(&source).unwrap().items
}

/// The shortest circle through each module that is in one, as the uses that make it.
fn circles(items: &[Item], folder: &Path) -> BTreeSet<String> {
    let mut modules = Crate::default();
    modules.load(Names::new(), items, folder);
    let graph = modules.dependencies();
    let through = |start| {
        let (mut walks, mut seen) = (vec![(start, Vec::new())], BTreeSet::new());
        while !walks.is_empty() {
            let (at, uses) = walks.remove(0);
            for (next, example) in graph.get(at).into_iter().flatten() {
                let mut uses = [&uses[..], &[example.as_str()]].concat();
                if next == start {
                    let least = uses.iter().enumerate().min_by_key(|&(_, it)| it)?.0;
                    uses.rotate_left(least);
                    return Some(uses.join(", and "));
                }
                walks.extend(seen.insert(next).then_some((next, uses)));
            }
        }
        None
    };
    graph.keys().filter_map(through).collect()
}

#[test]
fn no_crate_has_an_import_circle() {
    let mut metadata = Command::new(env!("CARGO"));
    metadata.args(["metadata", "--frozen", "--no-deps", "--format-version=1"]);
    let output = metadata.current_dir(ROOT).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    let workspace: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let mut found = Vec::new();
    for package in workspace["packages"].as_array().unwrap() {
        let name = package["name"].as_str().unwrap();
        let targets = package["targets"].as_array().unwrap().iter();
        let shipped: Vec<_> =
            targets.filter(|it| it["kind"][0] == "lib" || it["kind"][0] == "bin").collect();
        assert!(!shipped.is_empty(), "{name} has no library or binary");
        for target in shipped {
            let root = Path::new(target["src_path"].as_str().unwrap());
            let own = circles(&parse(root), root.parent().unwrap());
            found.extend(own.iter().map(|circle| format!("{name}: {circle}")));
        }
    }
    assert!(found.is_empty(), "import circles:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_found_through_re_exports_macros_and_parents() {
    let circles = |source: &str| {
        Vec::from_iter(circles(&syn::parse_file(source).unwrap().items, Path::new("")))
    };
    let one_way = "pub use a::inner::A; mod a { pub mod inner { pub struct A(crate::b::B); } }";
    let with_b = |more: &str| circles(&format!("{one_way} mod b {{ pub struct B; {more} }}"));
    assert!(with_b("#[cfg(test)] mod tests { use crate::A; }").is_empty());
    assert_eq!(with_b("use crate::A;"), ["a/inner uses crate::b::B, and b uses crate::A"]);
    assert_eq!(with_b("fn f() { println!(\"{}\", super::A::NAME) }").len(), 1);
    assert_eq!(
        circles("mod a { struct P(b::C); mod b { pub struct C(super::P); } }"),
        ["a uses b::C, and a/b uses super::P"]
    );
}
