//! Declared settings as flags.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::inputs;
use crate::{
    Result,
    analysis::{FORMER_KEYS, Session},
    contract::{Control, Values, Widget},
    job::Shard,
};

pub fn command(session: &Session) -> Result<Command> {
    let defaults = Values::new();
    let mut root = Command::new("oncowire")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand(
            Command::new("inspect")
                .about("Show what is understood of the files")
                .args(inputs::flags())
                .arg(out())
                .args(printing()),
        )
        .subcommand(
            Command::new("export")
                .about("Write the prepared matrix and the edited clinical table, for R or Python")
                .args([out(), neutral_ids()])
                .args(inputs::flags()),
        );
    let mut simulations = Command::new("simulate").about("Rerun a paper's simulation").subcommand_required(true);
    for info in session.catalogue.analyses.iter().map(|analysis| analysis.info) {
        let command = Command::new(info.id)
            .about(format!("{}: {}", info.name, info.question))
            .args(session.form(info.id, &defaults)?.iter().map(flag))
            .args([out(), threads(), neutral_ids(), recipe_only()])
            .args(printing());
        match info.command()[..] {
            [_, method] => simulations = simulations.subcommand(command.name(method)),
            _ => root = root.subcommand(command.arg(result()).args(inputs::flags())),
        }
    }
    let mut views = Command::new("view").about("Draw a view of the study or of a result").subcommand_required(true);
    for info in session.catalogue.views.iter().map(|view| view.info) {
        if views.find_subcommand(info.id).is_some() {
            continue;
        }
        views = views.subcommand(
            Command::new(info.id)
                .about(info.title)
                .args(session.view_controls(info.id).iter().map(flag))
                .args([result(), out(), neutral_ids()])
                .args(printing())
                .args(inputs::flags()),
        );
    }
    let all = Command::new("all")
        .about("Run every analysis that the study allows, and sum up their findings")
        .args(session.shared_form(&defaults)?.iter().map(flag))
        .args([result().hide(true), out(), threads(), neutral_ids()])
        .args(printing())
        .args(inputs::flags());
    let [format, width, _] = printing();
    let project = Arg::new("project").value_name("PROJECT").value_parser(value_parser!(PathBuf)).required(true);
    let figures = Command::new("figures")
        .about("Write the sheets and the edited figures of a project that the page saved")
        .args([project.help("A .oncowire file"), out(), neutral_ids(), format, width]);
    Ok(root.subcommands([all, rerun(session)?, simulations, views, figures]).subcommands(recipe_commands(session)?))
}

fn recipe_commands(session: &Session) -> Result<[Command; 3]> {
    let path =
        |name: &'static str, shown: &'static str| Arg::new(name).value_name(shown).value_parser(value_parser!(PathBuf));
    let named_files: Vec<Arg> = resource_controls(session)?.iter().map(|control| flag(control).hide(true)).collect();
    let from_recipe = |name: &'static str| {
        Command::new(name)
            .arg(path("recipe", "RECIPE").required(true).help("A result's recipe.json"))
            .arg(
                path("inputs", "FILE")
                    .num_args(0..)
                    .help("The analysis's other input files; its own flags, such as --network, work too"),
            )
            .args([result(), threads()])
            .args(&named_files)
            .args(inputs::flags())
            // Otherwise they would swallow the other input files that follow them.
            .mut_arg("expression", |flag| flag.num_args(1))
            .mut_arg("clinical", |flag| flag.num_args(1))
    };
    let shard = Arg::new("shard").long("shard").value_name("I/N").value_parser(Shard::parse);
    Ok([
        from_recipe("run").about("Run a recipe again").args(printing()).args([
            out(),
            neutral_ids(),
            shard.help("Do only part I of N; see merge"),
        ]),
        from_recipe("verify").about("Run a recipe again, and succeed only if its tables are identical"),
        Command::new("merge")
            .about("Finish a run from its shards")
            .arg(path("shards", "DIR").num_args(1..).required(true).help("The folder of each shard"))
            .args([out(), threads(), neutral_ids()])
            .args(printing()),
    ])
}

/// The first control of each key among all analyses' that `wanted` picks.
fn controls_of_all(session: &Session, wanted: fn(&Control) -> bool) -> Result<Vec<Control>> {
    let mut controls: Vec<Control> = Vec::new();
    for analysis in &session.catalogue.analyses {
        for control in session.form(analysis.info.id, &Values::new())? {
            if wanted(&control) && controls.iter().all(|known| known.key != control.key) {
                controls.push(control);
            }
        }
    }
    Ok(controls)
}

pub fn resource_controls(session: &Session) -> Result<Vec<Control>> {
    controls_of_all(session, |control| matches!(control.widget, Widget::Resource { .. }))
}

/// The settings of all analyses.
pub fn all_controls(session: &Session) -> Result<Vec<Control>> {
    controls_of_all(session, |_| true)
}

fn rerun(session: &Session) -> Result<Command> {
    let shared = session.shared_form(&Values::new())?;
    // A setting's default is the result's own value.
    let changed = |control: Control| {
        let is_shared = shared.iter().any(|shared| shared.key == control.key);
        flag(&Control { value: String::new(), ..control }).hide(!is_shared)
    };
    let results = result().required(true).help("The result to rerun, then any others that its new settings name");
    Ok(Command::new("rerun")
        .about("Run a result's analysis again with other settings; every flag of that analysis works")
        .args(all_controls(session)?.into_iter().map(changed))
        .args([results, out(), threads(), neutral_ids()])
        .args(printing())
        .args(inputs::flags()))
}

fn result() -> Arg {
    let flag = Arg::new("result").long("result").value_name("DIR").value_parser(value_parser!(PathBuf));
    flag.action(ArgAction::Append).help("The folder of an earlier analysis of this study; may be repeated")
}

fn neutral_ids() -> Arg {
    Arg::new("neutral-ids")
        .long("neutral-ids")
        .action(ArgAction::SetTrue)
        .help("Write S0001, S0002, ... in place of sample ids")
}

/// For whatever writes figures.
fn printing() -> [Arg; 3] {
    let flag = |name: &'static str, value: &'static str| Arg::new(name).long(name).value_name(value);
    [
        flag("format", "FORMAT").value_parser(["svg", "pdf"]).help("The format of figures [default: svg]"),
        flag("width-mm", "N")
            .value_parser(value_parser!(f64))
            .help("The width of figures: 89 for one column, 183 for two [default: 120]"),
        flag("edits", "FILE")
            .value_parser(value_parser!(PathBuf))
            .help("The edits.json of figures that were edited in the page"),
    ]
}

fn recipe_only() -> Arg {
    let flag = Arg::new("recipe-only").long("recipe-only").action(ArgAction::SetTrue);
    flag.help("Check the settings and write recipe.json, for `run --shard`, without running")
}

fn threads() -> Arg {
    let flag = Arg::new("threads").long("threads").value_name("N").value_parser(value_parser!(u16).range(1..));
    flag.help("Threads to use; results do not depend on it [default: all cores]")
}

fn out() -> Arg {
    Arg::new("out").long("out").value_name("DIR").value_parser(value_parser!(PathBuf)).help("The folder to write to")
}

pub fn flag(control: &Control) -> Arg {
    let former = FORMER_KEYS.iter().filter(|(_, now)| *now == control.key).map(|(former, _)| former);
    let flag = Arg::new(&control.key).long(&control.key).aliases(former).allow_negative_numbers(true);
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
