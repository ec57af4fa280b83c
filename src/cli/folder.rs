//! The output folder. Files appear only once all of them are written, the recipe last.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use clap::ArgMatches;
use tempfile::TempDir;

use crate::{Error, Result, analysis::File, error, fail};

pub struct Folder {
    pub path: PathBuf,
    inputs: Vec<PathBuf>,
}

impl Folder {
    /// Fails at once, and not after a long run, if nothing can be written there.
    pub fn new(path: &Path, matches: &ArgMatches) -> Result<Self> {
        let arguments = matches.ids().filter_map(|id| matches.get_raw(id.as_str())).flatten();
        let folder = Self {
            path: path.into(),
            inputs: arguments.filter_map(|argument| fs::canonicalize(argument).ok()).collect(),
        };
        let nearest = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
        TempDir::new_in(nearest).map_err(|cause| folder.unwritable(&cause))?;
        Ok(folder)
    }

    pub fn write(&self, files: &[File]) -> Result<()> {
        let is_input =
            |file: &&File| fs::canonicalize(self.path.join(&file.name)).is_ok_and(|path| self.inputs.contains(&path));
        if let Some(file) = files.iter().find(is_input) {
            fail!("Writing {} would overwrite an input. Choose another --out.", self.path.join(&file.name).display());
        }
        self.write_whole(files).map_err(|cause| self.unwritable(&cause))
    }

    fn write_whole(&self, files: &[File]) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        let staging = TempDir::with_prefix_in(".unfinished-", &self.path)?;
        files.iter().try_for_each(|file| fs::write(staging.path().join(&file.name), &file.bytes))?;
        files.iter().try_for_each(|file| fs::rename(staging.path().join(&file.name), self.path.join(&file.name)))
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        error!("Results cannot be written to {} ({}). Choose another --out.", self.path.display(), cause.kind())
    }
}
