//! Request bodies, read within limits on their size, their time and the memory that they hold together.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use futures_util::StreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::problem::Problem;
use crate::Error;

pub const MAX_BYTES: usize = 32 << 20;
/// The API server sends up to 400 events at once, each with a request and an answer.
pub const MAX_AUDIT_BYTES: usize = 128 << 20;
pub const MAX_BYTES_IN_FLIGHT: usize = 256 << 20;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// An upload that has stalled must give its memory back.
const STALL_TIMEOUT: Duration = Duration::from_secs(10);
const PIECE_BYTES: u64 = 1 << 20;
/// A window of 8 MiB, as RFC 9659 sets for HTTP.
const ZSTD_WINDOW_LOG: u32 = 23;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Plain,
    Gzip,
    Zstd,
}

/// A body as it was sent. Keep it until the request is answered: it stands for the memory made from it too.
pub struct Body {
    bytes: Vec<u8>,
    encoding: Encoding,
    max_bytes: usize,
    permit: OwnedSemaphorePermit,
}

impl Body {
    pub async fn read(
        request: Request,
        max_bytes: usize,
        budget: &Arc<Semaphore>,
    ) -> Result<Body, Problem> {
        let (head, stream) = request.into_parts();
        let header = |name| {
            head.headers
                .get(name)
                .map(|value| value.to_str().unwrap_or("?").to_ascii_lowercase())
        };
        let encoding = match header(header::CONTENT_ENCODING).as_deref() {
            None | Some("identity") => Encoding::Plain,
            Some("gzip") => Encoding::Gzip,
            Some("zstd") => Encoding::Zstd,
            Some(_) => {
                return Err(Problem::new(
                    StatusCode::UNSUPPORTED_MEDIA_TYPE,
                    "Content-Encoding may be gzip or zstd",
                ));
            }
        };
        let length = header(header::CONTENT_LENGTH).and_then(|it| it.parse().ok());
        if length.is_some_and(|length: usize| length > max_bytes) {
            return Err(too_large("the body", max_bytes));
        }
        let permit = budget
            .clone()
            .try_acquire_many_owned(0)
            .map_err(|_| Error::Busy)?;
        let mut body = Body {
            bytes: Vec::new(),
            encoding,
            max_bytes,
            permit,
        };
        let mut pieces = stream.into_data_stream();
        let upload = async {
            let stalled = |_| {
                Problem::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "the body stalled for 10 seconds",
                )
            };
            while let Some(piece) = timeout(STALL_TIMEOUT, pieces.next())
                .await
                .map_err(stalled)?
            {
                let piece = piece.map_err(|_| Problem::bad_request("the body was cut short"))?;
                body.push(&piece, "the body")?;
            }
            Ok::<(), Problem>(())
        };
        let slow = |_| {
            Problem::new(
                StatusCode::REQUEST_TIMEOUT,
                "the body did not arrive within 60 seconds",
            )
        };
        timeout(UPLOAD_TIMEOUT, upload).await.map_err(slow)??;
        Ok(body)
    }

    /// Whether parsing the body is less work than handing it to another thread.
    pub fn is_small(&self) -> bool {
        self.encoding == Encoding::Plain && self.bytes.len() <= 32 << 10
    }

    pub fn as_sent(&self) -> &[u8] {
        &self.bytes
    }

    /// Decompressed, and less any byte-order mark.
    pub fn text(&mut self) -> Result<&str, Problem> {
        if self.encoding != Encoding::Plain {
            self.decompress()?;
        }
        let text = std::str::from_utf8(&self.bytes).map_err(|error| {
            Problem::bad_request(format!(
                "the body is not UTF-8, at byte {}",
                error.valid_up_to()
            ))
        })?;
        Ok(text.trim_start_matches('\u{feff}'))
    }

    /// Frees the text, and keeps its share of the budget for the records that were made from it.
    pub fn discard_text(&mut self) {
        self.bytes = Vec::new();
    }

    fn decompress(&mut self) -> Result<(), Problem> {
        let packed = std::mem::take(&mut self.bytes);
        let damaged =
            |error| Problem::bad_request(format!("the body cannot be decompressed: {error}"));
        let mut reader: Box<dyn Read> = match std::mem::replace(&mut self.encoding, Encoding::Plain)
        {
            Encoding::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(packed.as_slice()).map_err(damaged)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG).map_err(damaged)?;
                Box::new(decoder)
            }
            _ => Box::new(flate2::bufread::MultiGzDecoder::new(packed.as_slice())),
        };
        let mut piece = Vec::new();
        while reader
            .by_ref()
            .take(PIECE_BYTES)
            .read_to_end(&mut piece)
            .map_err(damaged)?
            > 0
        {
            self.push(&piece, "the decompressed body")?;
            piece.clear();
        }
        Ok(())
    }

    fn push(&mut self, piece: &[u8], what: &str) -> Result<(), Problem> {
        let length = self.bytes.len() + piece.len();
        if length > self.max_bytes {
            return Err(too_large(what, self.max_bytes));
        }
        // A body leaves room for one of a quarter of its size, so that large uploads cannot shut out small ones.
        let budget = self.permit.semaphore().clone();
        if budget.available_permits() < piece.len() + length / 4 {
            return Err(Error::Busy.into());
        }
        let more = budget.try_acquire_many_owned(piece.len() as u32);
        self.permit.merge(more.map_err(|_| Error::Busy)?);
        // The limits are powers of two, so the buffer never outgrows them.
        self.bytes
            .reserve_exact(length.next_power_of_two() - self.bytes.len());
        self.bytes.extend_from_slice(piece);
        Ok(())
    }
}

fn too_large(what: &str, max_bytes: usize) -> Problem {
    Problem::too_large(format!(
        "{what} is larger than the limit of {} MiB",
        max_bytes >> 20
    ))
}
