//! A section for each topic.

use super::{
    INFO,
    account::{Account, Support},
    run::{Detail, Finding, Source, Topic},
};
use crate::{
    Result,
    contract::{Catalogue, Exhibit, Scope, Tracks, ViewInfo},
    methods::{drivers::oncoplot, programmes},
    study::{Link, Place, Target},
};

pub fn register(catalogue: &mut Catalogue) {
    let applies = |scope: &Scope| scope.analysis == INFO.id;
    let section = |id, topic: Topic| ViewInfo { id, tab: "Findings", title: topic.title(), applies };
    catalogue.add_view(section("findings-drivers", Topic::Drivers), drivers);
    catalogue.add_view(section("findings-programmes", Topic::Programmes), programmes);
    catalogue.add_view(section("findings-differences", Topic::Differences), |(): (), scope| {
        sentences(Topic::Differences, scope)
    });
    catalogue.add_view(section("findings-outcome", Topic::Outcome), |(): (), scope| sentences(Topic::Outcome, scope));
    catalogue.add_view(section("findings-others", Topic::OtherMethods), |(): (), scope| {
        sentences(Topic::OtherMethods, scope)
    });
    catalogue.add_view(
        ViewInfo { id: "findings-tables", tab: "Tables", title: "Programmes and consensus", applies },
        tables,
    );
}

fn sentences(topic: Topic, scope: &Scope) -> Result<Vec<Exhibit>> {
    let detail = scope.findings.detail::<Detail>()?;
    let findings: Vec<&Finding> = detail.findings.iter().filter(|finding| finding.topic == topic).collect();
    let mut exhibits = Vec::new();
    for of_one_result in findings.chunk_by(|a, b| a.source == b.source) {
        let result = of_one_result[0].source.as_ref().and_then(|source| open_result(source, scope));
        for Finding { statement, .. } in of_one_result {
            exhibits
                .push(Exhibit::Sentence(statement.parts.iter().map(|link| leading_to(result, link.clone())).collect()));
        }
    }
    Ok(exhibits)
}

/// The result that gave an account, unless it has been closed.
fn open_result(source: &Source, scope: &Scope) -> Option<usize> {
    scope.library.offered::<Account>().find_map(|pick| {
        let maker = pick.entry.maker().filter(|maker| maker.analysis == source.analysis)?;
        maker.result.filter(|_| pick.entry.digest().is_ok_and(|digest| digest == source.digest))
    })
}

/// A link within one result, as seen from this one.
fn leading_to(result: Option<usize>, link: Link) -> Link {
    match link.target {
        Some(Target::View { place: Place::Here, id, values }) => Link {
            text: link.text,
            target: result.map(|index| Target::View { place: Place::Result(index), id, values }),
        },
        _ => link,
    }
}

fn drivers((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let mut exhibits = sentences(Topic::Drivers, scope)?;
    for support in &scope.findings.detail::<Detail>()?.supports {
        if let Support::Lesions { leaders, sample_keys } = support
            && let Some(samples) = scope.study.samples_with_keys(sample_keys)
        {
            exhibits.extend(oncoplot::figure(leaders, &samples, &Tracks::usual(scope)?, &scope.study));
        }
    }
    Ok(exhibits)
}

fn programmes((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let mut exhibits = sentences(Topic::Programmes, scope)?;
    exhibits.extend(
        scope.findings.detail::<Detail>()?.supports.iter().find_map(Support::programmes).and_then(programmes::map),
    );
    Ok(exhibits)
}

fn tables((): (), scope: &Scope) -> Result<Vec<Exhibit>> {
    let filled = scope.findings.tables[1..].iter().filter(|table| table.row_count() > 0);
    Ok(filled.cloned().map(Exhibit::Table).collect())
}
