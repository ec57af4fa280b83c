//! Views of the study and of results.

use std::{any::Any, rc::Rc};

use super::{Panel, Session, ShownView, launch::with_lesions_named};
use crate::{
    Result,
    contract::{Control, Exhibit, Form, Input, Scope, Values, View, ViewInfo},
    fail,
    study::{Resource, Signature},
};

impl Session {
    /// The views of the study or of a result, with any that columns added since have made possible.
    pub(crate) fn views(&self, result: Option<usize>) -> Vec<ViewInfo> {
        let scope = self.scope(result);
        let scope = self.with_additions(&scope).unwrap_or(scope);
        self.catalogue.views_of(&scope).iter().map(|view| view.info).collect()
    }

    /// The settings of every view of this id, before any study is open.
    pub(crate) fn view_controls(&self, id: &str) -> Vec<Control> {
        let (scope, values, mut controls) = (self.scope(None), Values::new(), Vec::<Control>::new());
        for view in self.catalogue.views.iter().filter(|view| view.info.id == id) {
            let mut form = Form::new(&scope, &values);
            drop((view.prepare)(&mut form));
            form.controls.retain(|control| controls.iter().all(|earlier| earlier.key != control.key));
            controls.extend(form.controls);
        }
        controls
    }

    /// A view of the study or of a result. Columns that the study has gained since are on offer, but the result is
    /// shown with them only if a value asks for one.
    pub fn show(&self, result: Option<usize>, id: &str, values: &Values) -> Result<ShownView> {
        let scope = self.scope(result);
        let present = |scope: Scope| self.presented_scope(with_lesions_named(scope, values));
        let extended = self.with_additions(&scope).map(present);
        let scope = present(scope);
        let later = extended.as_ref().and_then(|scope| Some((self.catalogue.view(id, scope)?, scope)));
        match (self.catalogue.view(id, &scope), later) {
            (None, None) => fail!("There is no view called \"{id}\" of this study or result."),
            (None, Some((view, extended))) => Ok(draw(view, extended, values)),
            (Some(view), None) => Ok(draw(view, &scope, values)),
            (Some(view), Some((later_view, extended))) => {
                let mut shown = draw(view, &scope, values);
                if shown.controls.iter().any(|control| control.problem.is_some() && values.contains_key(&control.key)) {
                    return Ok(draw(later_view, extended, values));
                }
                let mut form = Form::new(extended, values);
                drop((later_view.prepare)(&mut form));
                for control in &mut shown.controls {
                    control.widget = form.control(&control.key).unwrap_or(control).widget.clone();
                }
                Ok(shown)
            }
        }
    }

    /// A result's scope with the columns and assays that its study has gained since, if it may have gained any.
    fn with_additions(&self, scope: &Scope) -> Option<Scope> {
        let earlier = &self.run(scope.result?).reading.study;
        let has_gained = !Rc::ptr_eq(earlier, self.study()) && self.study().extends(earlier);
        has_gained.then(|| Scope { study: Rc::new(scope.study.with_additions(self.study())), ..scope.clone() })
    }

    fn presented_scope(&self, mut scope: Scope) -> Scope {
        scope.study = self.presented(&scope.study);
        scope.results.iter_mut().for_each(|result| result.study = self.presented(&result.study));
        scope
    }
}

fn draw(view: &View, scope: &Scope, values: &Values) -> ShownView {
    let mut form = Form::new(scope, values);
    let exhibits = (view.prepare)(&mut form).and_then(|show| show(scope));
    let error = exhibits.as_ref().err().cloned();
    let foreign = form.inputs.iter().filter_map(Input::foreign_note);
    let absent = form.inputs.iter().filter_map(|input| absent_genes(input, scope));
    let cautions: Vec<Exhibit> = foreign.chain(absent).map(Exhibit::Caution).collect();
    ShownView {
        panels: Panel::render(cautions.iter().chain(&exhibits.unwrap_or_default()), &scope.study),
        problem: error.as_ref().map(ToString::to_string),
        objection: error.or(form.check_nothing_is_ignored().err()),
        controls: form.controls,
    }
}

/// Names the genes of a signature that the study lacks.
fn absent_genes(input: &Input, scope: &Scope) -> Option<String> {
    const MOST_NAMED: usize = 30;
    if input.entry.kind != Signature::kind() {
        return None;
    }
    let content: Rc<dyn Any> = input.entry.content().ok()?;
    let genes = content.downcast_ref::<Signature>()?.genes.iter().map(|(gene, _)| gene.as_str());
    let absent: Vec<&str> = genes.filter(|gene| scope.study.gene(gene).is_none()).collect();
    let more =
        if absent.len() > MOST_NAMED { format!(" and {} more", absent.len() - MOST_NAMED) } else { String::new() };
    let named = absent[..absent.len().min(MOST_NAMED)].join(", ");
    (!absent.is_empty())
        .then(|| format!("Not found in the study, and left out of {}: {named}{more}.", input.entry.title))
}
