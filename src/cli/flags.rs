//! Declared settings as flags.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::inputs;
use crate::{
    Result,
    analysis::Session,
    contract::{Control, Values, Widget},
};

/// The analysis `simulate-x` is the command `simulate x`.
pub const SIMULATE: &str = "simulate-";

pub fn command(session: &Session) -> Result<Command> {
    let defaults = Values::new();
    let mut root = Command::new("oncowire")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(
            Command::new("inspect").about("Show what is understood of the files").args(inputs::flags()).arg(out()),
        );
    let mut simulations = Command::new("simulate").about("Rerun a paper's simulation").subcommand_required(true);
    for info in session.catalogue.analyses.iter().map(|analysis| analysis.info) {
        let command = Command::new(info.id)
            .about(format!("{}: {}", info.name, info.question))
            .args(session.form(info.id, &defaults)?.iter().map(flag))
            .args([out(), threads()]);
        match info.id.strip_prefix(SIMULATE) {
            Some(method) => simulations = simulations.subcommand(command.name(method)),
            None => root = root.subcommand(command.args(inputs::flags())),
        }
    }
    let mut views = Command::new("view").about("Draw a view of the study or of a result").subcommand_required(true);
    for info in session.catalogue.views.iter().map(|view| view.info) {
        let result = Arg::new("result").long("result").value_name("DIR").value_parser(value_parser!(PathBuf));
        views = views.subcommand(
            Command::new(info.id)
                .about(info.title)
                .args(session.view_controls(info.id)?.iter().map(flag))
                .arg(
                    result
                        .action(ArgAction::Append)
                        .help("The folder of an earlier analysis; more can be given to compare"),
                )
                .arg(out())
                .args(inputs::flags()),
        );
    }
    Ok(root.subcommands([simulations, views]))
}

fn threads() -> Arg {
    let flag = Arg::new("threads").long("threads").value_name("N").value_parser(value_parser!(u16).range(1..));
    flag.help("Threads to use; results do not depend on it [default: all cores]")
}

fn out() -> Arg {
    Arg::new("out").long("out").value_name("DIR").value_parser(value_parser!(PathBuf)).help("The folder to write to")
}

pub fn flag(control: &Control) -> Arg {
    let flag = Arg::new(&control.key).long(&control.key).allow_negative_numbers(true);
    let mut help = control.help.clone();
    let flag = match &control.widget {
        Widget::Switch => flag.value_name("BOOL").num_args(0..=1).default_missing_value("true"),
        Widget::Number { min, max } | Widget::Slider { min, max, .. } => {
            help += &format!(" [{min} to {max}]");
            flag.value_name("N")
        }
        Widget::Resource { offers, several, .. } => {
            let names: Vec<&str> = offers.iter().take(5).map(|offer| offer.value.as_str()).collect();
            if !names.is_empty() {
                help += &format!(
                    " [a file, or bundled: {}{}]",
                    names.join(", "),
                    if offers.len() > 5 { ", ..." } else { "" }
                );
            }
            flag.value_name("FILE").action(if *several { ArgAction::Append } else { ArgAction::Set })
        }
        Widget::Select { offers } | Widget::Several { offers } if !offers.is_empty() => {
            help += &format!(" [{}]", offers.iter().map(|offer| offer.value.as_str()).collect::<Vec<_>>().join(", "));
            flag.value_name("VALUE")
        }
        _ => flag.value_name("VALUE"),
    };
    flag.help(if control.value.is_empty() { help } else { format!("{help} [default: {}]", control.value) })
}

/// The values given for these controls.
pub fn values(controls: &[Control], matches: &ArgMatches) -> Values {
    let given = |control: &Control| {
        let parts: Vec<&str> = matches.get_many::<String>(&control.key)?.map(String::as_str).collect();
        Some((control.key.clone(), parts.join(",")))
    };
    controls.iter().filter_map(given).collect()
}
