//! The source keeps to the layers of docs/architecture.md, and no folder has an import circle.

mod imports;

use std::collections::{BTreeMap, BTreeSet};

use imports::{Folder, Path};

/// For some folders, all their modules, the lowest first. None may import one that comes after it.
const LAYERS: [(&str, &str); 3] = [
    ("", "board solver library notation server cli mod"),
    (
        "solver",
        "runtime kernel residue matching setup plan count \
         stream find puzzle heat_map estimate sample index verify bench mod",
    ),
    (
        "server",
        "values system shutdown files store pool cluster options answers runs queries jobs \
         engine grpc mod",
    ),
];

/// Modules that only tests and fuzzers use.
const NOT_THE_PRODUCT: [&str; 4] = ["tests", "oracle", "fuzzing", "main"];

fn path(text: &str) -> Path {
    text.split_terminator('/').map(str::to_owned).collect()
}

fn read_folder(folder: &std::path::Path, module: &Path, sources: &mut BTreeMap<Path, String>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap();
        let child = [&module[..], &[name.to_owned()]].concat();
        if NOT_THE_PRODUCT.contains(&name) {
            continue;
        } else if file.is_dir() {
            read_folder(&file, &child, sources);
        } else if file.extension().is_some_and(|extension| extension == "rs") {
            let owner = if ["mod", "lib"].contains(&name) { module.clone() } else { child };
            sources.insert(owner, std::fs::read_to_string(file).unwrap());
        }
    }
}

fn folders_of_the_crate() -> BTreeMap<Path, Folder> {
    let mut sources = BTreeMap::new();
    read_folder(concat!(env!("CARGO_MANIFEST_DIR"), "/src").as_ref(), &Path::new(), &mut sources);
    imports::by_folder(&sources)
}

/// The modules that import themselves by way of others.
fn in_circles(folder: &Folder) -> Vec<&str> {
    let imports_of = |module: &String| folder.get(module).into_iter().flatten();
    let is_in_circle = |start: &&String| {
        let mut reached = BTreeSet::new();
        let mut next = Vec::from_iter(imports_of(start));
        while let Some(module) = next.pop() {
            if reached.insert(module) {
                next.extend(imports_of(module));
            }
        }
        reached.contains(start)
    };
    folder.keys().filter(is_in_circle).map(String::as_str).collect()
}

/// The imports that do not lead down the `layers`. A module that those do not name is at fault too.
fn against_layers(folder: &Folder, layers: &str) -> Vec<String> {
    let layer_of = |module: &str| layers.split_whitespace().position(|name| name == module);
    let mut faults = Vec::new();
    for (module, imports) in folder {
        for imported in imports {
            let layers = layer_of(module).zip(layer_of(imported));
            if layers.is_none_or(|(own, other)| own < other) {
                faults.push(format!("{module} imports {imported}"));
            }
        }
    }
    faults
}

#[test]
fn no_folder_has_an_import_circle() {
    let folders = folders_of_the_crate();
    let circles = folders.iter().map(|(path, folder)| (path.join("/"), in_circles(folder)));
    assert_eq!(Vec::from_iter(circles.filter(|(_, modules)| !modules.is_empty())), []);
}

/// This is what keeps a plan from importing a method.
#[test]
fn imports_lead_down_the_layers() {
    let folders = folders_of_the_crate();
    for (folder, layers) in LAYERS {
        assert_eq!(against_layers(&folders[&path(folder)], layers), [""; 0], "in src/{folder}");
    }
}

#[test]
fn no_command_imports_another() {
    let mut commands = folders_of_the_crate().remove(&path("cli/commands")).unwrap_or_default();
    commands.remove("mod");
    assert_eq!(commands, Folder::new());
}

#[test]
fn an_import_is_seen_however_it_is_written() {
    let imports_of_high = [
        "use crate::high::Thing;",
        "use super::{high::{self}};",
        "use crate::high::inner::*;",
        "use crate::Renamed as Other;",
        "pub use crate::high::Thing;",
        "fn make() { crate::high::Thing::new(); }",
        "fn make() { use crate::high::Thing; }",
    ];
    for import in imports_of_high {
        let sources = [
            ("", "pub use high::Thing as Renamed;"),
            ("high", "use crate::low::Other;"),
            ("high/inner", ""),
            ("low", import),
        ];
        let sources = sources.map(|(module, text)| (path(module), text.to_owned()));
        let root = &imports::by_folder(&sources.into())[&path("")];
        assert_eq!(in_circles(root), ["high", "low"], "{import}");
        assert_eq!(against_layers(root, "low high"), ["low imports high"], "{import}");
        assert_eq!(against_layers(root, "high").len(), 2, "a module must have a layer");
    }
}
