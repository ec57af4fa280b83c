use std::{fs, path::Path};

const LAYERS: [&[&str]; 9] = [
    &["numeric", "job"],
    &["stats"],
    &["study"],
    &["contract", "formats"],
    &["validate", "figures"],
    &["methods"],
    &["intake"],
    &["analysis"],
    &["web", "cli"],
];

/// The code of every file below `path`, without comments and tests.
fn code(path: &Path) -> String {
    if path.file_stem().is_some_and(|stem| stem == "tests") {
        return String::new();
    } else if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    } else if path.extension().is_none_or(|ending| ending != "rs") {
        return String::new();
    }
    fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim_start().starts_with("//")).collect()
}

/// The top-level modules that paths from `crate::` name.
fn imported(code: &str) -> Vec<String> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        let (mut depth, mut starts_item) = (0, true);
        for (at, letter) in path.char_indices().filter(|&(_, letter)| letter != ' ') {
            if starts_item && letter.is_alphabetic() {
                names.push(path[at..].chars().take_while(|&letter| letter.is_alphabetic() || letter == '_').collect());
            }
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            starts_item = depth == 1 && matches!(letter, '{' | ',');
            if depth == 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn imports_run_downwards() {
    assert_eq!(imported("use crate::{a::{b, c}, d}; crate::e::f"), ["a", "d", "e"]);
    for (level, folders) in LAYERS.iter().enumerate() {
        for folder in *folders {
            let forbidden = LAYERS[level..].concat();
            for name in imported(&code(&Path::new("src").join(folder))) {
                assert!(name == *folder || !forbidden.contains(&name.as_str()), "{folder} imports {name}");
            }
        }
    }
}

#[test]
fn only_the_hosts_spell_flags() {
    for folder in LAYERS[..LAYERS.len() - 1].concat() {
        let code = code(&Path::new("src").join(folder));
        let flag = code.split("--").skip(1).find(|rest| rest.starts_with(|first: char| first.is_ascii_lowercase()));
        assert_eq!(flag.map(|rest| &rest[..20]), None, "{folder}");
    }
}

/// The siblings that a file imports by `super::`.
fn siblings(path: &Path) -> Vec<String> {
    imported(&code(path).replace("crate::", "").replace("super::", "crate::"))
}

#[test]
fn no_formats_import_each_other_in_a_circle() {
    let paths = fs::read_dir("src/formats").unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    let mut left: Vec<(String, Vec<String>)> =
        paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_string(), siblings(&path))).collect();
    while !left.is_empty() {
        let names: Vec<String> = left.iter().map(|(name, _)| name.clone()).collect();
        left.retain(|(_, imports)| imports.iter().any(|import| names.contains(import)));
        assert!(left.len() < names.len(), "there is a circle among {names:?}");
    }
}
