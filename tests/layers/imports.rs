//! Reads which of the crate's modules import which.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};
use syn::{Attribute, ItemMod, ItemUse, UseTree, Visibility};

/// A module or an item, by the names that lead to it from the crate's root.
pub type Path = Vec<String>;

/// For each module in a folder, the others there that it imports from. "mod" is the folder's own file.
pub type Folder = BTreeMap<String, BTreeSet<String>>;

/// The imports among the modules of each folder. `sources` has the text of each module.
pub fn by_folder(sources: &BTreeMap<Path, String>) -> BTreeMap<Path, Folder> {
    let mut reader =
        Reader { sources, module: Path::new(), imports: Vec::new(), re_exports: BTreeMap::new() };
    for (module, source) in sources {
        reader.module = module.clone();
        reader.visit_file(&syn::parse_file(source).unwrap());
    }

    let mut folders = BTreeMap::<Path, Folder>::new();
    for (module, item) in &reader.imports {
        let home = reader.home_of(item);
        let depth = module.iter().zip(&home).take_while(|(one, other)| one == other).count();
        let name_in_folder = |path: &Path| path.get(depth).cloned().unwrap_or("mod".to_owned());
        if *module != home {
            let folder = folders.entry(module[..depth].to_vec()).or_default();
            folder.entry(name_in_folder(module)).or_default().insert(name_in_folder(&home));
        }
    }
    folders
}

struct Reader<'a> {
    sources: &'a BTreeMap<Path, String>,
    /// The module that is being read.
    module: Path,
    /// Each module, with each item that it names.
    imports: Vec<(Path, Path)>,
    /// What each `pub use` stands for.
    re_exports: BTreeMap<Path, Path>,
}

impl Reader<'_> {
    /// The module that defines `item`.
    fn home_of(&self, item: &[String]) -> Path {
        match self.re_exports.get(item) {
            _ if item.is_empty() || self.sources.contains_key(item) => item.to_vec(),
            Some(original) => self.home_of(original),
            None => self.home_of(&item[..item.len() - 1]),
        }
    }

    /// The path from the crate's root. None if it leads to another crate, or stays in this file.
    fn absolute(&self, written: &[String]) -> Option<Path> {
        let mut path = self.module.clone();
        for name in written {
            match name.as_str() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                _ => path.push(name.clone()),
            }
        }
        let is_relative = ["crate", "super", "self"].contains(&written[0].as_str());
        let child = [&self.module[..], &written[..1]].concat();
        (is_relative || written.len() > 1 && self.sources.contains_key(&child)).then_some(path)
    }

    fn note_use(&mut self, tree: &UseTree, prefix: &[String], is_public: bool) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (written, new_name) = match tree {
            UseTree::Path(path) => return self.note_use(&path.tree, &with(&path.ident), is_public),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.note_use(tree, prefix, is_public));
            }
            UseTree::Name(name) => (with(&name.ident), Some(&name.ident)),
            UseTree::Rename(rename) => (with(&rename.ident), Some(&rename.rename)),
            UseTree::Glob(_) => (prefix.to_vec(), None),
        };
        let Some(item) = self.absolute(&written) else { return };
        if let Some(name) = new_name.filter(|_| is_public) {
            self.re_exports.insert([&self.module[..], &[name.to_string()]].concat(), item.clone());
            // A folder's file may list what the folder offers, without using it.
            if item.starts_with(&self.module) {
                return;
            }
        }
        self.imports.push((self.module.clone(), item));
    }
}

impl<'ast> Visit<'ast> for Reader<'_> {
    fn visit_item_use(&mut self, item: &'ast ItemUse) {
        self.note_use(&item.tree, &[], !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        let written = Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()));
        if let Some(item) = self.absolute(&written) {
            self.imports.push((self.module.clone(), item));
        }
        visit::visit_path(self, path);
    }

    /// The path in `pub(super)` is no import.
    fn visit_visibility(&mut self, _: &'ast Visibility) {}

    /// Tests may import anything.
    fn visit_item_mod(&mut self, item: &'ast ItemMod) {
        if !item.attrs.iter().any(is_for_tests) {
            visit::visit_item_mod(self, item);
        }
    }
}

fn is_for_tests(attribute: &Attribute) -> bool {
    let condition = attribute.parse_args::<syn::Ident>();
    attribute.path().is_ident("cfg") && condition.is_ok_and(|condition| condition == "test")
}
