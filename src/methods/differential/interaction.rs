//! Whether the difference between the groups varies with another column.

use crate::{
    Result,
    contract::{Field, Sampling, field},
    error, fail,
    stats::{basic::pick, moderated::Test},
    study::{Attribute, Design, Study, Table, covariates::levels, fold},
};

pub fn column() -> Field<Option<Attribute>> {
    let suits = |column: &Attribute| column.is_category() || column.numbers().is_some();
    let checked = field::column("Interaction with", suits).and_then(move |column, form| {
        if fold(&column.name) == fold(form.value("group")) {
            fail!("This column names the groups themselves. Choose another.");
        } else if !suits(&column) {
            let problem = || error!("\"{}\" is neither a category nor numbers. Choose another column.", column.name);
            return Err(column.stray_text().unwrap_or_else(problem));
        }
        Ok(column)
    });
    checked.optional()
}

/// An interaction means nothing unless the model has the column's own effect too.
pub fn allow_for(modifier: &Attribute, sampling: &mut Sampling) {
    sampling.covariates.covariates.push(modifier.clone());
    if modifier.is_category() {
        sampling.covariates.categorical.push(modifier.clone());
    }
}

/// Adds the difference in each level of a category, or its slope on a number, and returns the joint tests.
pub fn test(
    mut table: Table,
    modifier: &Attribute,
    design: &Design,
    study: &Study,
    genes: &[usize],
) -> Result<(Table, Vec<Test>)> {
    let samples = design.samples();
    let cases = design.case().indicator(&samples);
    let mut names = Vec::new();
    // For each level, or for the number: its value in the cases, and 0 in the controls.
    let mut products = Vec::new();
    let numbers = modifier.numbers().filter(|_| !modifier.is_category());
    if let Some(numbers) = &numbers {
        products.push(pick(numbers, &samples).iter().zip(&cases).map(|(number, case)| number * case).collect());
    } else {
        let mut levels = levels(modifier, &samples);
        levels.retain(|(_, places)| [0.0, 1.0].iter().all(|side| places.iter().any(|&at| cases[at] == *side)));
        levels.sort();
        for (name, places) in levels {
            let mut product = vec![0.0; samples.len()];
            places.into_iter().for_each(|at| product[at] = cases[at]);
            products.push(product);
            names.push(name);
        }
    }

    // The overall difference is allowed for, and only its variation is tested. One level is then redundant.
    let mut with_groups = design.clone();
    with_groups.terms.push((Default::default(), design.case().indicator(&Vec::from_iter(0..study.samples.len()))));
    let tests = design.test_genes(study, genes, &with_groups.model(study, &samples, &products)).rows;
    if tests.iter().all(|test| !test.fit.is_testable()) {
        let problem = error!(
            "Both groups must occur with two or more values of {}, and in enough samples. Choose another column.",
            modifier.name
        );
        return Err(problem.in_setting("interaction", "Interaction with"));
    }
    if numbers.is_some() {
        let help = format!("Change in the log2 difference for one unit of {}", modifier.name);
        table = table.numbers("interaction_slope", &help, tests.iter().map(|test| test.fit.estimate()));
        return Ok((table, tests));
    }
    let by_level = design.test_genes(study, genes, &design.model(study, &samples, &products)).rows;
    for (index, name) in names.into_iter().enumerate() {
        let help = format!("The log2 difference where {} is {name}", modifier.name);
        table = table.numbers(&format!("log_fc_{name}"), &help, by_level.iter().map(|test| test.fit.estimates[index]));
    }
    Ok((table, tests))
}
