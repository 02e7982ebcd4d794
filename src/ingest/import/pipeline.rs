//! The threads that split a file, and have its pieces read and sealed on every core.

use std::io::{self, Read};
use std::path::PathBuf;

use encoding_rs::Encoding;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use tokio::sync::{mpsc, oneshot};

use super::consistency::OneCluster;
use crate::ingest::files::table::Columns;
use crate::ingest::files::{self, Piece};
use crate::record::Record;
use crate::record::{Bytes, Entry, Hash, Sealer, Time, TimeHints};
use crate::sources::{
    Bundle, BundleFlags, Document, Found, Outgoing, ReaderSettings, Sender, Source,
};

const MAX_CHUNK_BYTES: usize = 2 << 20;
const MAX_CHUNK_PIECES: usize = 2000;
/// Enough for the reading to go on while a batch is committed.
const MAX_CHUNKS_AHEAD: usize = 8;

/// What holds for a whole import.
#[derive(Debug, Clone)]
pub struct Settings {
    pub reader: ReaderSettings,
    pub columns: Columns,
    /// For a file without a byte-order mark.
    pub encoding: Option<&'static Encoding>,
    /// Whether a file with nothing but other logs is passed over, and not refused. A folder may hold such files.
    pub passes_over_other_logs: bool,
    pub cluster: OneCluster,
    pub bundle: BundleFlags,
}

impl Settings {
    pub fn new(sender: Sender) -> Settings {
        let reader = ReaderSettings {
            sender,
            defaults: Default::default(),
            time_hints: TimeHints {
                now: Some(Time::now()),
                ..TimeHints::default()
            },
        };
        Settings {
            reader,
            columns: Columns::default(),
            encoding: None,
            passes_over_other_logs: false,
            cluster: OneCluster::default(),
            bundle: BundleFlags::default(),
        }
    }
}

pub enum Input {
    File(Box<dyn Read + Send>),
    Bundle(&'static dyn Source, Vec<PathBuf>, Recorded),
}

/// Gives the ledger-wide records of a type. It blocks, so it is for the thread that reads.
pub type Recorded = Box<dyn Fn(&str) -> Result<Vec<Record>, String> + Send>;

pub struct SealedDocument {
    pub line: u64,
    pub source: Option<&'static dyn Source>,
    /// Its drafts have become `entries`.
    pub found: Found,
    pub entries: Vec<Entry>,
    pub outgoing: Vec<Outgoing>,
}

/// What is known of a file once it has been read.
pub struct FileEnd {
    /// `None` for a bundle.
    pub sha256: Option<Hash>,
    pub chosen_encoding: Option<&'static Encoding>,
}

type Chunks = mpsc::Receiver<Vec<SealedDocument>>;

/// Gives the documents in order, then the end of the file. The threads end when nobody listens.
pub fn start(
    input: Input,
    settings: Settings,
    sealer: Sealer,
    is_for_service: bool,
) -> (Chunks, oneshot::Receiver<io::Result<FileEnd>>) {
    let (sealed_chunks, chunks) = mpsc::channel(MAX_CHUNKS_AHEAD);
    let (end, file_end) = oneshot::channel();
    let (split_chunks, to_seal) = std::sync::mpsc::sync_channel::<Vec<(u64, Piece)>>(0);
    let reader_settings = settings.reader.clone();
    let sealing = std::thread::spawn(move || {
        to_seal.into_iter().all(|pieces| {
            let now = Time::now();
            let documents = pieces
                .into_par_iter()
                .flat_map_iter(|(line, piece)| piece.documents(line))
                .map(|(line, piece)| {
                    let document = Document::new(&reader_settings, is_for_service);
                    read_and_seal(line, piece, document, &sealer, now)
                });
            sealed_chunks.blocking_send(documents.collect()).is_ok()
        })
    });
    // Not one of the runtime's threads, for which the runtime would wait while standard input stays open.
    std::thread::spawn(move || {
        let split = split_into_chunks(input, &settings, move |chunk| {
            let sent = split_chunks.send(chunk);
            sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
        });
        if sealing.join().is_ok_and(|sealed_all| sealed_all) {
            let _ = end.send(split);
        }
    });
    (chunks, file_end)
}

fn split_into_chunks(
    input: Input,
    settings: &Settings,
    send: impl Fn(Vec<(u64, Piece)>) -> io::Result<()>,
) -> io::Result<FileEnd> {
    let mut chunk = Vec::new();
    let mut bytes = 0;
    let mut emit = |line, piece: Piece| {
        bytes += piece.size_bytes();
        chunk.push((line, piece));
        if bytes < MAX_CHUNK_BYTES && chunk.len() < MAX_CHUNK_PIECES {
            return Ok(());
        }
        bytes = 0;
        send(std::mem::take(&mut chunk))
    };
    let file_end = match input {
        Input::File(input) => {
            let mut input = Hashing {
                input,
                hasher: Sha256::new(),
            };
            let chosen_encoding = files::split(
                &mut input,
                settings.encoding,
                &settings.reader,
                &settings.columns,
                &mut emit,
            )?;
            FileEnd {
                sha256: Some(Bytes(input.hasher.finalize().into())),
                chosen_encoding,
            }
        }
        Input::Bundle(source, paths, recorded) => {
            let mut count = 0;
            let mut bundle = Bundle {
                paths: &paths,
                sender: &settings.reader.sender,
                namespace: settings
                    .reader
                    .defaults
                    .get("namespace")
                    .and_then(|it| it.as_str()),
                flags: &settings.bundle,
                open: files::open,
                recorded: &recorded,
                emit: &mut |found| {
                    count += 1;
                    emit(count, Piece::OfBundle(source, found)).map_err(|error| error.to_string())
                },
            };
            source.read_bundle(&mut bundle).map_err(io::Error::other)?;
            FileEnd {
                sha256: None,
                chosen_encoding: None,
            }
        }
    };
    send(chunk)?;
    Ok(file_end)
}

fn read_and_seal(
    line: u64,
    piece: Piece,
    mut document: Document,
    sealer: &Sealer,
    now: Time,
) -> SealedDocument {
    if let Err(cause) = piece.read(&mut document) {
        document.found.unreadable.push(cause);
    }
    let entries = document.found.seal(|draft| sealer.seal(draft, now));
    if entries.is_empty() {
        document.outgoing = None;
    }
    SealedDocument {
        line,
        source: document.source,
        found: document.found,
        entries,
        outgoing: document.outgoing.unwrap_or_default(),
    }
}

struct Hashing<R> {
    input: R,
    hasher: Sha256,
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.hasher.update(&buffer[..length]);
        Ok(length)
    }
}
