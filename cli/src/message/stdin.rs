//! Standard input: reading it, waiting for it, and looking at it without reading.

use std::io::{self, BufRead, Read};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::Losses;
use super::transcript::Transcript;
use crate::report::hint;

/// Only a runaway writes more. Short of this all is read, because the end of a log matters most,
/// and because a closed pipe would kill the job that writes it.
const MAX_INPUT_BYTES: u64 = 1024 * 1024 * 1024;
const CHUNK_BYTES: u64 = 1024 * 1024;
const PATIENCE: Duration = Duration::from_secs(3);
const WAITING: &str = "waiting for text on standard input. If none is coming, give a message or \
    add </dev/null. If it is, give - as the message to wait quietly";

/// Returns at the first byte or at the end, and says what it waits for if that takes long.
pub fn await_first_byte() -> io::Result<()> {
    let (waiting, ended) = mpsc::channel::<()>();
    thread::spawn(move || {
        if ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            hint(WAITING);
        }
    });
    let first = io::stdin().lock().fill_buf().map(drop);
    drop(waiting);
    first
}

pub fn read(transcript: &mut Transcript, losses: &mut Losses) -> io::Result<()> {
    let mut input = io::stdin().lock();
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut bytes, mut text) = (Vec::new(), String::new());
    for _ in 0..MAX_INPUT_BYTES / CHUNK_BYTES {
        bytes.clear();
        text.clear();
        let ended =
            input.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes)? < CHUNK_BYTES as usize;
        text.reserve(decoder.max_utf8_buffer_length(bytes.len()).expect("a chunk is small"));
        let (.., replaced) = decoder.decode_to_string(&bytes, &mut text, ended);
        losses.not_utf8 |= replaced;
        transcript.write(&text);
        if ended {
            return Ok(());
        }
    }
    losses.end_unread = !input.fill_buf()?.is_empty();
    Ok(())
}

/// Whether text is waiting, or a pipe is still open for it. Takes none of it.
#[cfg(unix)]
pub async fn may_hold_text() -> bool {
    peek().await.unwrap_or(false)
}

#[cfg(not(unix))]
pub async fn may_hold_text() -> bool {
    !io::IsTerminal::is_terminal(&io::stdin())
}

#[cfg(unix)]
async fn peek() -> io::Result<bool> {
    use std::fs::File;
    use std::io::Seek;
    use std::net::TcpStream;
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::FileTypeExt;

    use tokio::io::{Interest, Ready};
    use tokio::net::unix::pipe::Receiver;

    /// Long enough for the runtime to ask the system once.
    const GLANCE: Duration = Duration::from_millis(10);

    let mut input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let metadata = input.metadata()?;
    let kind = metadata.file_type();
    if kind.is_file() {
        return Ok(input.stream_position()? < metadata.len());
    }
    if !kind.is_fifo() && !kind.is_socket() {
        return Ok(false);
    }
    // The checked constructor would make the pipe non-blocking for the script's next reader too.
    let watched = Receiver::from_file_unchecked(input.try_clone()?)?;
    match tokio::time::timeout(GLANCE, watched.ready(Interest::READABLE)).await {
        // A job may be slow to write its first line. A silent socket is not a job's: Node.js and
        // others give one to every child.
        Err(_) => Ok(kind.is_fifo()),
        Ok(event) if kind.is_fifo() => Ok((event? - Ready::READ_CLOSED).is_readable()),
        // A closed socket is readable even when empty. This `peek` works on any kind of socket.
        Ok(_) => Ok(TcpStream::from(OwnedFd::from(input)).peek(&mut [0])? > 0),
    }
}
