//! The output folder. It holds one run, whose files appear only once all of them are written, the recipe last.
//!
//! A folder's list of contents says which files are Oncowire's. No other is ever changed or removed.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Component, Path, PathBuf},
};

use clap::ArgMatches;
use tempfile::TempDir;

use crate::{
    Error, Result,
    analysis::{CONTENTS_FILE, File, RESULT_FILE, contents, listed_files},
    error, fail,
};

pub struct Folder {
    pub path: PathBuf,
    /// The files and folders that the command was given.
    inputs: Vec<PathBuf>,
}

impl Folder {
    /// Fails at once, and not after a long run, if nothing can be written there.
    pub fn new(path: &Path, matches: &ArgMatches) -> Result<Self> {
        let arguments = matches.ids().filter(|id| *id != "out").filter_map(|id| matches.get_raw(id.as_str())).flatten();
        let inputs = arguments.filter_map(|argument| fs::canonicalize(argument).ok());
        let inputs = inputs.map(|input| if input.is_dir() { input.join(RESULT_FILE) } else { input });
        let folder = Self { path: path.into(), inputs: inputs.collect() };
        let nearest = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
        TempDir::new_in(nearest).map_err(|cause| folder.unwritable(&cause))?;
        folder.check_spares_inputs(&folder.earlier_files(&[]))?;
        Ok(folder)
    }

    /// Replaces the earlier run's files, if there are any, with these.
    pub fn write(&self, files: &[File]) -> Result<()> {
        let list = files.iter().all(|file| file.name != CONTENTS_FILE).then(|| contents(files, false));
        let files: Vec<&File> = list.iter().chain(files).collect();
        let earlier = self.earlier_files(&files);
        let paths: Vec<PathBuf> = files.iter().map(|file| self.path.join(&file.name)).collect();
        self.check_spares_inputs(&[&paths[..], &earlier].concat())?;
        if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok() && !earlier.contains(path)) {
            fail!(
                "{} is not in this folder's {CONTENTS_FILE}, so it may be yours. Move it, or choose another --out.",
                path.display()
            );
        }
        let stored = self.path.join(RESULT_FILE);
        if earlier.contains(&stored) && !paths.contains(&stored) {
            fail!("{} holds a result, which this would remove. Choose another --out.", self.path.display());
        }
        self.replace(&earlier, &files).map_err(|cause| self.unwritable(&cause))
    }

    /// What an earlier run wrote here, and in the inner folders that `files` will take. A recipe comes first and its list
    /// last, so that a folder that is half cleared neither looks whole nor forgets its files.
    fn earlier_files(&self, files: &[&File]) -> Vec<PathBuf> {
        let inner: BTreeSet<&str> =
            files.iter().filter_map(|file| file.name.split_once('/')).map(|(folder, _)| folder).collect();
        let mut paths = listed_in(&self.path);
        paths.extend(inner.into_iter().flat_map(|name| listed_in(&self.path.join(name))));
        let mut seen = BTreeSet::new();
        paths.retain(|path| path.is_file() && seen.insert(path.clone()));
        paths
    }

    fn check_spares_inputs(&self, paths: &[PathBuf]) -> Result<()> {
        match paths.iter().find(|path| fs::canonicalize(path).is_ok_and(|path| self.inputs.contains(&path))) {
            Some(path) => fail!("Writing here would overwrite an input, {}. Choose another --out.", path.display()),
            None => Ok(()),
        }
    }

    fn replace(&self, earlier: &[PathBuf], files: &[&File]) -> io::Result<()> {
        fs::create_dir_all(&self.path)?;
        let staging = TempDir::with_prefix_in(".unfinished-", &self.path)?;
        let staged = |place: usize| staging.path().join(place.to_string());
        files.iter().enumerate().try_for_each(|(place, file)| fs::write(staged(place), &file.bytes))?;
        for path in earlier {
            fs::remove_file(path)?;
            // This succeeds only for an inner folder that is now empty.
            path.parent().filter(|parent| *parent != self.path).map(fs::remove_dir);
        }
        for (place, file) in files.iter().enumerate() {
            let path = self.path.join(&file.name);
            fs::create_dir_all(path.parent().expect("it is inside the folder"))?;
            fs::rename(staged(place), path)?;
        }
        Ok(())
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        error!("Results cannot be written to {} ({}). Choose another --out.", self.path.display(), cause.kind())
    }
}

/// The folders of the analyses that `all` ran, in their order.
pub fn inner_results(folder: &Path) -> Vec<PathBuf> {
    let stored = listed_in(folder).into_iter().rev().filter(|path| path.ends_with(RESULT_FILE));
    stored.filter_map(|path| path.parent().map(PathBuf::from)).filter(|inner| inner != folder).collect()
}

/// The files on a folder's list of contents, last first, and then the list.
fn listed_in(folder: &Path) -> Vec<PathBuf> {
    let list = folder.join(CONTENTS_FILE);
    let text = fs::read_to_string(&list).unwrap_or_default();
    let Some(mut names) = listed_files(&text).filter(|names| !names.is_empty()) else { return Vec::new() };
    // Version 0.1.0 left the stored result off the list.
    if names.contains(&"report.html") {
        names.insert(0, RESULT_FILE);
    }
    let is_inside = |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    names.into_iter().rev().filter(is_inside).map(|name| folder.join(name)).chain([list]).collect()
}
