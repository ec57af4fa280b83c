//! The files beside the study: lists, sets, networks and rankings.

use std::{any::Any, rc::Rc};

use super::{
    Work,
    bundle::Bundle,
    decisions::{Decisions, select},
    flags::{RANK_BY, ROLE},
    kinds::{CLINICAL, EXPRESSION, Guess, MUTATIONS, PLATFORM, UNUSED},
    parts::Part,
    readers, roles,
};
use crate::{
    Result,
    contract::{Offer, Widget},
    formats::{
        ranking::{RankingColumns, ranking_columns},
        source::Source,
    },
    study::{Entry, GeneList, GeneSets, Network, Origin, Ranking, Resource, Study, fold},
};

/// The library's entries. Those of the user's are read now, to show what they hold.
pub fn entries(
    parts: &[Part],
    guesses: &[Guess],
    study: &Study,
    bundle: &Bundle,
    work: &mut Work,
) -> Result<Vec<Entry>> {
    let mut all = Vec::new();
    let has_tables = parts.iter().any(|part| [EXPRESSION, CLINICAL].contains(&part.kind.as_str()));
    for part in
        parts.iter().filter(|part| ![EXPRESSION, CLINICAL, PLATFORM, MUTATIONS, UNUSED].contains(&part.kind.as_str()))
    {
        let mut source = part.source.clone();
        if part.kind == Ranking::kind() && !settle_ranking(part, &mut source, work)? {
            continue;
        }
        // Without a kind, the reader that recognised the file reads it.
        let guess = &guesses[part.index];
        let is_recognised = guess.kind == part.kind && guess.is_evident;
        let mut entries =
            if is_recognised { readers::entries(&source, &work.names, &Origin::User)? } else { Vec::new() };
        if entries.first().is_none_or(|entry| entry.kind != part.kind) {
            entries = readers::entries(&source.with_kind(&part.kind), &work.names, &Origin::User)?;
        }
        let Some(first) = entries.first() else { continue };
        let could_be_stray = has_tables && !part.is_stated && !guess.is_evident;
        let is_unread = part.source.example.is_some();
        let mut content = match (!is_unread).then(|| first.content()).transpose() {
            Err(fault) if could_be_stray => {
                work.review.set_aside(part.index, &fault.message);
                continue;
            }
            Err(fault) => return Err(work.review.blame(part, fault)),
            Ok(Some(content)) if could_be_stray && names_no_genes(&*content, study, work) => {
                work.review.set_aside(part.index, "It is no table of the samples, and it names hardly any known gene.");
                continue;
            }
            Ok(content) => {
                content.map(|content| describe(part.source.file_name(), content, study, work)).unwrap_or_default()
            }
        };
        let role = settle_role(part, first, bundle, work)?;
        if let Some(role) = &role {
            content += &format!("{}used as: {}", if content.is_empty() { "" } else { "; " }, role.label);
        }
        work.review.file(part.index, "", content);
        all.extend(entries.into_iter().map(|entry| match &role {
            Some(role) => entry.for_role(&role.value),
            None => entry,
        }));
    }
    work.decisions.refuse_unused(ROLE, &work.decisions.choices(ROLE, &roles::all())?, "list, network or peak file")?;
    if !study.genes.is_empty() {
        let regulators = bundle.regulators()?.genes;
        let measured = study.genes_among(&regulators).len();
        work.review.matched("Bundled regulators", measured, regulators.len(), "genes in the matrix");
        if 100 * measured < study.genes.len()
            && study.genes.len() >= 100
            && all.iter().all(|entry| entry.kind != GeneList::kind())
        {
            work.review.caution(
                "The gene ids are not human symbols, Entrez or Ensembl ids, so the bundled regulators, network and gene \
                 sets do not match. Add a platform table if they are probes, or your own lists with the same ids.",
            );
        }
    }
    Ok(all)
}

pub fn ranked_by(source: &Source, decisions: &Decisions) -> Result<Option<String>> {
    let Some(given) = decisions.raw(RANK_BY, &source.name).filter(|given| !given.is_empty()) else { return Ok(None) };
    let columns = ranking_columns(source)?.numbers;
    let is_column = |name: &&str| columns.iter().any(|column| fold(column) == fold(name));
    // The reader refuses a name that is no column, and says which there are.
    let unknown = Some(given).filter(|_| !decisions.is_replay() && columns.len() > 1);
    Ok([given].into_iter().chain(given.split(',')).find(is_column).or(unknown).map(String::from))
}

/// Chooses the column that a table of results is ranked by. Returns false while that is a question.
fn settle_ranking(part: &Part, source: &mut Source, work: &mut Work) -> Result<bool> {
    let RankingColumns { numbers: columns, chosen: usual } =
        ranking_columns(source).map_err(|fault| work.review.blame(part, fault))?;
    source.ranked_by = ranked_by(source, &work.decisions)?;
    let chosen = source.ranked_by.as_ref().and_then(|name| columns.iter().find(|column| fold(column) == fold(name)));
    chosen.inspect(|column| work.decisions.record(RANK_BY, column));
    let value = chosen.or(usual.as_ref());
    let control = part.control(RANK_BY, select(columns.iter().map(String::as_str)), value.map_or("", |value| value));
    match (columns.len(), value) {
        (..2, _) => {}
        (_, Some(_)) => work.review.files[part.index].controls.push(control),
        (_, None) => {
            let name = work.review.name(&source.name);
            work.decisions.doubt(control, format!("Which column of {name} ranks the genes?"));
            return Ok(false);
        }
    }
    Ok(true)
}

/// What the file is for, if its kind has several uses.
fn settle_role(part: &Part, entry: &Entry, bundle: &Bundle, work: &mut Work) -> Result<Option<Offer>> {
    let Some(guessed) = roles::guess(entry, bundle)? else { return Ok(None) };
    let roles = roles::of_kind(entry.kind).iter().map(|role| Offer::new(role.key, role.label));
    let offers: Vec<Offer> = roles.chain([Offer::new(roles::NO_ROLE, "Only where I choose it")]).collect();
    let find = |key: &str| offers.iter().find(|offer| offer.value == key).cloned();
    let all = work.decisions.choices(ROLE, &roles::all())?;
    let given = part.among(ROLE, &all, &mut work.decisions);
    let chosen = given.and_then(|given| find(&given.value));
    match (given, &chosen) {
        (_, Some(role)) => part.record(ROLE, &role.value, &mut work.decisions),
        (Some(given), None) if given.is_listed && !work.decisions.is_replay() => {
            let keys: Vec<&str> = offers.iter().map(|offer| offer.value.as_str()).collect();
            return Err(ROLE.refusal(format!(
                "{} is a {}. Choose from: {}.",
                given.subject,
                entry.kind,
                keys.join(", ")
            )));
        }
        // A file that is now read as another kind has other roles.
        _ => {}
    }
    let role = chosen.or_else(|| find(guessed)).expect("a guess is on offer");
    work.review.files[part.index].controls.push(part.control(ROLE, Widget::Select { offers }, &role.value));
    Ok(Some(role))
}

/// Any text can be read as a list or a network.
fn names_no_genes(content: &dyn Any, study: &Study, work: &Work) -> bool {
    let listed = content.downcast_ref::<GeneList>().map(|list| &list.genes);
    let Some(genes) = listed.or(content.downcast_ref::<Network>().map(|network| &network.genes)) else { return false };
    let is_known = |gene: &&String| study.gene(gene).is_some() || work.names.is_surely_gene(gene);
    // Without the matrix, its own ids cannot be looked for.
    !study.genes.is_empty() && 5 * genes.iter().filter(is_known).count() < genes.len()
}

fn describe(name: &str, content: Rc<dyn Any>, study: &Study, work: &mut Work) -> String {
    let (genes, more) = if let Some(list) = content.downcast_ref::<GeneList>() {
        (&list.genes, String::new())
    } else if let Some(network) = content.downcast_ref::<Network>() {
        (&network.genes, format!("{} edges among ", network.edges.len()))
    } else if let Some(sets) = content.downcast_ref::<GeneSets>() {
        (&sets.genes, format!("{} sets of ", sets.sets.len()))
    } else if let Some(ranking) = content.downcast_ref::<Ranking>() {
        (&ranking.genes, String::new())
    } else {
        return String::new();
    };
    if !study.genes.is_empty() {
        let absent: Vec<String> = genes.iter().filter(|gene| study.gene(gene).is_none()).cloned().collect();
        work.review.matched(
            &format!("Genes of {name}"),
            genes.len() - absent.len(),
            genes.len(),
            "genes in the matrix",
        );
        if absent.len() == genes.len() && !genes.is_empty() {
            work.review.caution(format!(
                "No gene of {name} (such as {}) is in the matrix (such as {}). Give both the same kind of id.",
                genes[0], study.genes[0]
            ));
        }
        work.review.list("Genes", &format!("In {name} but not in the matrix"), absent);
    }
    format!("{more}{} genes", genes.len())
}
