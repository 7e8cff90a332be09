//! The imports of `canister/src` go one way: down the folders, and never in a circle of files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Attribute, Ident, Item, UseTree, Visibility};

/// A folder may use those after it.
const LAYERS: [&str; 9] =
    ["platform", "api", "watchdog", "work", "delivery", "gate", "storage", "inbox", "model"];

/// The segments of a path from the crate's root.
type Name = Vec<String>;

/// What one file names.
#[derive(Default)]
struct File {
    module: Name,
    children: Vec<String>,
    uses: Vec<Name>,
    /// What it passes on by `pub use`, which is no use of its own.
    reexports: Vec<Name>,
}

impl File {
    /// Nothing, for a path into another crate or to a local name.
    fn absolute(&self, path: &[String]) -> Option<Name> {
        let supers = path.iter().take_while(|segment| *segment == "super").count();
        match path.first()?.as_str() {
            "crate" => Some(path[1..].to_vec()),
            first if supers > 0 || self.children.iter().any(|child| child == first) => Some(
                [&self.module[..self.module.len().checked_sub(supers)?], &path[supers..]].concat(),
            ),
            _ => None,
        }
    }
}

fn paths_of(tree: &UseTree, start: &[String]) -> Vec<Name> {
    let with = |ident: &Ident| [start, &[ident.to_string()]].concat();
    match tree {
        UseTree::Path(path) => paths_of(&path.tree, &with(&path.ident)),
        UseTree::Name(name) => vec![with(&name.ident)],
        UseTree::Rename(rename) => vec![with(&rename.ident)],
        UseTree::Glob(_) => vec![start.to_vec()],
        UseTree::Group(group) => {
            group.items.iter().flat_map(|tree| paths_of(tree, start)).collect()
        }
    }
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let is_cfg_test =
        |list: &syn::MetaList| list.path.is_ident("cfg") && list.tokens.to_string() == "test";
    attributes.iter().any(|attribute| attribute.meta.require_list().is_ok_and(is_cfg_test))
}

impl Visit<'_> for File {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if is_for_tests(&module.attrs) => {}
            Item::Use(item) if is_for_tests(&item.attrs) => {}
            Item::Use(item) => {
                let paths = paths_of(&item.tree, &[]);
                let names: Vec<Name> =
                    paths.iter().filter_map(|path| self.absolute(path)).collect();
                let is_reexport =
                    !self.children.is_empty() && !matches!(item.vis, Visibility::Inherited);
                if is_reexport { &mut self.reexports } else { &mut self.uses }.extend(names);
            }
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Name =
            path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if segments.len() > 1 {
            self.uses.extend(self.absolute(&segments));
        }
        visit::visit_path(self, path);
    }
}

/// Reads a module and all below it, but for tests.
fn read(module: Name, files: &mut BTreeMap<Name, File>) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module.join("/"));
    let places = [path.join("lib.rs"), path.join("mod.rs"), path.with_extension("rs")];
    let source = places.iter().find_map(|place| fs::read_to_string(place).ok()).unwrap();
    let syntax = syn::parse_file(&source).unwrap();
    let children = syntax.items.iter().filter_map(|item| match item {
        Item::Mod(child) if child.content.is_none() && !is_for_tests(&child.attrs) => {
            Some(child.ident.to_string())
        }
        _ => None,
    });
    let mut file = File { module: module.clone(), children: children.collect(), ..File::default() };
    file.visit_file(&syntax);
    for child in &file.children {
        read([&module[..], std::slice::from_ref(child)].concat(), files);
    }
    files.insert(module, file);
}

/// The file that defines what `name` names.
fn home<'a>(name: &[String], files: &'a BTreeMap<Name, File>) -> &'a Name {
    let file = (0..=name.len()).rev().find_map(|length| files.get(&name[..length])).unwrap();
    let item = name.get(file.module.len());
    match file.reexports.iter().find(|original| original.last() == item) {
        Some(original) => home(original, files),
        None => &file.module,
    }
}

/// Each file, with those that it uses.
fn imports() -> BTreeMap<Name, BTreeSet<Name>> {
    let mut files = BTreeMap::new();
    read(Vec::new(), &mut files);
    let used_by = |file: &File| {
        let homes = file.uses.iter().map(|name| home(name, &files).clone());
        homes.filter(|other| *other != file.module).collect()
    };
    files.values().map(|file| (file.module.clone(), used_by(file))).collect()
}

#[test]
fn a_folder_uses_only_those_below_it() {
    let layer = |name: &Name| {
        let found = LAYERS.iter().position(|layer| *layer == name[0]);
        found.unwrap_or_else(|| panic!("{} is in no layer", name[0]))
    };
    let imports = imports();
    let pairs: Vec<_> =
        imports.iter().flat_map(|(file, used)| used.iter().map(move |it| (file, it))).collect();
    assert!(pairs.len() > 100, "only {} imports were found", pairs.len());
    let upwards: Vec<_> = pairs.iter().filter(|(file, used)| layer(used) < layer(file)).collect();
    assert!(upwards.is_empty(), "these use a folder above them: {upwards:?}");
}

#[test]
fn no_files_use_each_other_in_a_circle() {
    // A file that uses none of those left, or that none of them uses, is on no circle.
    let mut left = imports();
    let is_loose = |file: &Name, left: &BTreeMap<Name, BTreeSet<Name>>| {
        !left[file].iter().any(|used| left.contains_key(used))
            || !left.values().any(|used| used.contains(file))
    };
    while let Some(file) = left.keys().find(|file| is_loose(file, &left)).cloned() {
        left.remove(&file);
    }
    assert!(left.is_empty(), "these are on a circle, or between two: {:?}", left.keys());
}
