//! The command line, run as a program.

#[path = "../common/mod.rs"]
mod common;

mod cases;
mod commands;
mod decisions;
mod figures;
mod folders;
mod reproduce;

use std::{
    path::Path,
    process::{Command, Output},
};

fn oncowire(arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_oncowire")).args(arguments).output().unwrap()
}

/// Runs a command in which `@` stands for the scratch folder, and gives its output or its error.
fn command(folder: &Path, line: &str) -> Result<String, String> {
    let line = line.replace('@', folder.to_str().unwrap());
    let output = oncowire(&line.split(' ').collect::<Vec<_>>());
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}
