//! Reads a fitted model.

use super::model::{FORMAT, Model, VERSION};
use crate::{
    Result, error, fail,
    formats::{gene_names::GeneNames, reader::Reader, source::Source},
};

pub fn reader() -> Reader {
    Reader::new(|_, head| head.trim_start().starts_with('{') && head.contains(FORMAT), read_model)
}

pub fn read_model(source: &Source, _: &GeneNames) -> Result<Model> {
    #[derive(serde::Deserialize)]
    struct Header {
        format: String,
        version: u32,
    }
    let text = std::io::read_to_string(source.text()?).map_err(|cause| source.unreadable(cause))?;
    let damaged = |cause: &dyn std::fmt::Display| {
        error!(
            "{} is not a whole CorEx model ({cause}). Give the corex-model.json of a result, unchanged.",
            source.name
        )
    };
    let Header { format, version } = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
    if format != FORMAT {
        return Err(damaged(&"it names another format"));
    } else if version != VERSION {
        fail!(
            "{} is a CorEx model of version {version}, and this Oncowire reads version {VERSION}. Use a newer one.",
            source.name
        );
    }
    let model: Model = serde_json::from_str(&text).map_err(|cause| damaged(&cause))?;
    if model.is_sound() { Ok(model) } else { Err(damaged(&"its parts do not fit together")) }
}
