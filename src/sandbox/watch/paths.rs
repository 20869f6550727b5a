//! Follows a path as the kernel is about to, and notes each step of it that lies in the watched folder.

use std::{
    collections::HashMap,
    ffi::OsStr,
    fs::{self, File},
    io::Read,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use super::{Reach, Touched};

/// The most links that Linux follows in one path, and interpreters that it follows from one script.
const MOST_HOPS: usize = 40;
const MOST_INTERPRETERS: usize = 5;
/// How much of a script Linux reads for its `#!` line.
const FIRST_LINE: u64 = 256;

pub struct Paths {
    root: Vec<u8>,
    noted: HashMap<Vec<u8>, Reach>,
}

impl Paths {
    pub fn below(root: PathBuf) -> Self {
        Self { root: root.as_os_str().as_bytes().into(), noted: HashMap::new() }
    }

    /// Notes what `thread` reaches by `path` from `folder`, which has no links in it, and gives where it ends.
    pub fn follow(&mut self, thread: i32, folder: &Path, path: &[u8], reach: Reach) -> PathBuf {
        let names = |path: &[u8]| -> Vec<Vec<u8>> {
            path.rsplit(|byte| *byte == b'/')
                .filter(|name| !matches!(*name, b"" | b"."))
                .map(Vec::from)
                .collect()
        };
        let mut here = PathBuf::from(if path.starts_with(b"/") { Path::new("/") } else { folder });
        let (mut ahead, mut hops) = (names(path), 0);
        while let Some(name) = ahead.pop() {
            if name == b".." {
                here.pop();
            } else if matches!(&name[..], b"self" | b"thread-self") && here == Path::new("/proc") {
                here.push(thread.to_string());
            } else {
                here.push(OsStr::from_bytes(&name));
                self.note(&here, Reach::Entry);
                // Moving or removing a link leaves its target alone.
                let may_hop = hops < MOST_HOPS && !(ahead.is_empty() && reach == Reach::Subtree);
                if may_hop && let Ok(target) = fs::read_link(&here) {
                    hops += 1;
                    here.pop();
                    if target.is_absolute() {
                        here = "/".into();
                    }
                    ahead.extend(names(target.as_os_str().as_bytes()));
                }
            }
        }
        self.note(&here, reach);
        here
    }

    /// The kernel opens a script's interpreter with no call of the command's.
    pub fn follow_interpreters(&mut self, thread: i32, current_folder: &Path, mut program: PathBuf) {
        for _ in 0..MOST_INTERPRETERS {
            let Some(interpreter) = interpreter_of(&program) else { return };
            program = self.follow(thread, current_folder, &interpreter, Reach::Entry);
        }
    }

    fn note(&mut self, path: &Path, reach: Reach) {
        let inner = match path.as_os_str().as_bytes().strip_prefix(&self.root[..]) {
            Some([b'/', inner @ ..] | inner @ []) => inner,
            _ => return,
        };
        match self.noted.get_mut(inner) {
            Some(known) => *known = reach.max(*known),
            None => _ = self.noted.insert(inner.into(), reach),
        }
    }

    /// A name that isn't UTF-8 is in no source, so it is left out.
    pub fn touched(self) -> Touched {
        self.noted
            .into_iter()
            .filter_map(|(path, reach)| Some((String::from_utf8(path).ok()?, reach)))
            .collect()
    }
}

fn interpreter_of(program: &Path) -> Option<Vec<u8>> {
    let mut start = Vec::new();
    // Opening a pipe would wait for its writer.
    program.is_file().then(|| File::open(program))?.ok()?.take(FIRST_LINE).read_to_end(&mut start).ok()?;
    let mut words = start.strip_prefix(b"#!")?.split(|byte| b" \t\n".contains(byte));
    words.find(|word| !word.is_empty()).map(Vec::from)
}
