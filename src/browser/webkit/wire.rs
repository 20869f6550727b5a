//! The framing of WebKitGTK's remote inspector, whose messages are JSON inside GVariants.
//!
//! A frame is its length (four bytes, big-endian), a byte that gives the byte order, a name that
//! ends in NUL, and a GVariant. Those that we use start with the numbers of a process and a page.

use tokio::io::{AsyncRead, AsyncReadExt};

const LITTLE_ENDIAN: u8 = 1;
/// The embedder is the first process to connect to its own server.
const EMBEDDER: u64 = 1;

#[derive(Debug, PartialEq)]
pub enum Received {
    /// The number of every page that there is.
    Pages(Vec<u64>),
    Message {
        page: u64,
        json: String,
    },
    Other,
}

fn frame(name: &str, variant: &[&[u8]]) -> Vec<u8> {
    let body = [name.as_bytes(), &[0], &variant.concat()].concat();
    [&(body.len() as u32).to_be_bytes()[..], &[LITTLE_ENDIAN], &body].concat()
}

pub fn greeting() -> Vec<u8> {
    frame("SetupInspectorClient", &[&[0]])
}

pub fn attach(page: u64) -> Vec<u8> {
    frame("Setup", &[&EMBEDDER.to_le_bytes(), &page.to_le_bytes()])
}

pub fn message(page: u64, json: &str) -> Vec<u8> {
    frame("SendMessageToBackend", &[&EMBEDDER.to_le_bytes(), &page.to_le_bytes(), json.as_bytes(), &[0]])
}

pub async fn read(stream: &mut (impl AsyncRead + Unpin)) -> std::io::Result<Received> {
    let mut body = vec![0; stream.read_u32().await? as usize];
    stream.read_u8().await?;
    stream.read_exact(&mut body).await?;
    Ok(parse(&body).unwrap_or(Received::Other))
}

fn parse(body: &[u8]) -> Option<Received> {
    let (name, variant) = body.split_at(memchr::memchr(0, body)?);
    let (process, rest) = variant[1..].split_first_chunk()?;
    match name {
        _ if u64::from_le_bytes(*process) != EMBEDDER => None,
        b"SetTargetList" => {
            // Each entry starts at a multiple of 8, with its number and then its type.
            let (words, _) = rest.as_chunks::<8>();
            let pages = words.windows(2).filter(|pair| &pair[1] == b"WebPage\0");
            let numbers = pages.map(|pair| u64::from_le_bytes(pair[0]));
            // A title can also end in those letters, but has no NUL bytes to make a small number.
            Some(Received::Pages(numbers.filter(|number| u32::try_from(*number).is_ok()).collect()))
        }
        b"SendMessageToFrontend" => {
            let (page, json) = rest.split_first_chunk()?;
            let json = String::from_utf8_lossy(json.strip_suffix(&[0])?).into();
            Some(Received::Message { page: u64::from_le_bytes(*page), json })
        }
        _ => None,
    }
}
