//! A witness's files: its key, its state, and the proof behind each alarm.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::state::State;
use crate::chain::Cosigner;
use crate::error::Explain;
use crate::record::Bytes;
use crate::text::read_file;
use crate::{Error, Result, atomic_file};

const KEY: &str = "witness.key";
const STATE: &str = "state.json";

#[derive(Serialize, Deserialize)]
struct SavedKey {
    name: String,
    seed: Bytes<32>,
}

#[derive(Clone)]
pub struct Folder {
    path: PathBuf,
    pub cosigner: Cosigner,
}

fn pretty(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec_pretty(value).expect("a witness's files have text keys")
}

impl Folder {
    /// Harmless when repeated.
    pub fn init(path: &Path, name: &str) -> Result<Folder> {
        let key = SavedKey {
            name: name.into(),
            seed: Bytes::random(),
        };
        Cosigner::new(name, &key.seed).map_err(Error::Input)?;
        let doing = format!("cannot make a witness in {}", path.display());
        std::fs::create_dir_all(path).or_input(&doing)?;
        if !path.join(KEY).exists() {
            atomic_file::create(&path.join(STATE), &pretty(&State::default())).or_failed(&doing)?;
            atomic_file::create(&path.join(KEY), &pretty(&key)).or_failed(&doing)?;
        }
        let folder = Folder::open(path)?;
        match folder.cosigner.public().name() {
            same if same == name => Ok(folder),
            other => Err(Error::Input(format!(
                "{} holds the witness {other}",
                path.display()
            ))),
        }
    }

    pub fn open(path: &Path) -> Result<Folder> {
        let file = path.join(KEY);
        if !file.exists() {
            return Err(Error::Input(format!(
                "there is no witness in {}; check --dir, or make one with `askgot witness init`",
                path.display()
            )));
        }
        let key: SavedKey = serde_json::from_str(&read_file(&file)?)
            .map_err(|_| Error::Input(format!("{} is no witness's key file", file.display())))?;
        Ok(Folder {
            path: path.into(),
            cosigner: Cosigner::new(&key.name, &key.seed).map_err(Error::Input)?,
        })
    }

    /// A lost state is an error: a witness that began anew would cosign any fork.
    pub fn read(&self) -> Result<State> {
        let file = self.path.join(STATE);
        serde_json::from_str(&read_file(&file)?).or_input(file.display())
    }

    /// Where the two sides of an alarm are kept. Alarms count from 1.
    pub fn proof_files(&self, number: usize) -> [PathBuf; 2] {
        ["held.checkpoint", "offered.txt"]
            .map(|side| self.path.join(format!("alarm-{number}-{side}")))
    }

    /// One process at a time, and durable before it returns.
    pub fn change<T>(&self, work: impl FnOnce(&mut State, &Cosigner) -> T) -> Result<T> {
        let doing = format!("cannot keep the witness's state in {}", self.path.display());
        let lock = File::open(self.path.join(KEY)).or_failed(&doing)?;
        lock.lock().or_failed(&doing)?;
        let before = self.read()?;
        let mut state = before.clone();
        let answer = work(&mut state, &self.cosigner);
        for (number, alarm) in (1..).zip(&state.alarms).skip(before.alarms.len()) {
            let Some((held, offered)) = &alarm.proof else {
                continue;
            };
            for (file, text) in self.proof_files(number).iter().zip([held, offered]) {
                atomic_file::replace(file, text.as_bytes()).or_failed(&doing)?;
            }
        }
        if state != before {
            atomic_file::replace(&self.path.join(STATE), &pretty(&state)).or_failed(&doing)?;
        }
        Ok(answer)
    }
}
