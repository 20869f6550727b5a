//! Runs a command under ptrace, and reads the paths of each system call at which the filter stops it.
//!
//! seccomp's own notifications need no ptrace, but with them a signal can make a `stat` fail.

use std::{
    ffi::{OsString, c_int, c_long},
    fs,
    io::{self, ErrorKind, Read, Write},
    mem,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{self, Command},
};

use anyhow::{Context, Result};
use rustix::process::{DumpableBehavior, set_dumpable_behavior};

use super::{
    Reach, Touched,
    calls::{self, Operand},
    paths::Paths,
};

const OPTIONS: c_int = libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_EXITKILL;
const GET_SYSCALL_INFO: c_long = 0x420e;
const SMALLEST_PAGE: u64 = 4096;

/// Linux's `ptrace_syscall_info`, as it is at a seccomp stop.
#[derive(Default)]
#[repr(C)]
struct Call {
    _stop: u32,
    architecture: u32,
    _pointers: [u64; 2],
    number: u64,
    arguments: [u64; 6],
}

/// The command's exit code, and what it touched if all of that is known. Where tracing is denied, it runs unwatched.
pub fn trace(command: &[OsString], mut paths: Paths) -> Result<(i32, Option<Touched>)> {
    let first = start(command)?;
    let (mut has_stopped, mut has_missed) = (false, false);
    loop {
        let mut status = 0;
        // SAFETY: it writes only the status.
        let thread = unsafe { libc::waitpid(-1, &mut status, libc::__WALL) };
        if thread < 0 {
            return Err(io::Error::last_os_error()).context("lost the command");
        }
        if !libc::WIFSTOPPED(status) {
            if thread == first {
                let is_signal = libc::WIFSIGNALED(status);
                let code = if is_signal { 128 + libc::WTERMSIG(status) } else { libc::WEXITSTATUS(status) };
                return Ok((code, (has_stopped && !has_missed).then(|| paths.touched())));
            }
            continue;
        }
        let (event, signal) = (status >> 16, libc::WSTOPSIG(status));
        if event == libc::PTRACE_EVENT_SECCOMP {
            has_stopped = true;
            has_missed |= note_call(thread, &mut paths).is_err_and(|error| !dooms_the_call(&error));
        }
        let is_suspended = event == libc::PTRACE_EVENT_STOP && signal != libc::SIGTRAP;
        let resume = if is_suspended { libc::PTRACE_LISTEN } else { libc::PTRACE_CONT };
        // It fails only if the thread has been killed since.
        let _ = request(resume as c_long, thread, if event == 0 { signal } else { 0 });
    }
}

/// The child waits until it is traced, because a filter with no tracer would fail its calls.
fn start(command: &[OsString]) -> Result<i32> {
    let (program, args) = command.split_first().context("there is no command")?;
    let (mut gate, mut opener) = io::pipe()?;
    // SAFETY: this process has one thread.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()).context("can't start a process"),
        0 => {
            drop(opener);
            if gate.read_exact(&mut [0]).is_ok() {
                install_filter();
            }
            let error = Command::new(program).args(args).exec();
            eprintln!("can't start {}: {error}", program.display());
            process::exit(127)
        }
        child => {
            if request(libc::PTRACE_SEIZE as c_long, child, OPTIONS).is_ok() {
                // The command must not be able to trace its watcher in turn.
                set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
                opener.write_all(&[1])?;
            }
            Ok(child)
        }
    }
}

/// If this fails the command never stops, and so counts as unwatched.
fn install_filter() {
    let mut filter = calls::filter();
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: the kernel copies the program, which outlives the call.
    unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, 0, &raw const program) };
}

fn checked(result: c_long) -> io::Result<usize> {
    usize::try_from(result).map_err(|_| io::Error::last_os_error())
}

fn request(what: c_long, thread: i32, data: c_int) -> io::Result<usize> {
    // SAFETY: the requests that are made this way take no pointer.
    checked(unsafe {
        libc::syscall(libc::SYS_ptrace, what, c_long::from(thread), 0usize, c_long::from(data))
    })
}

/// Its thread has been killed, or it names a descriptor or an address that doesn't exist.
fn dooms_the_call(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::ESRCH | libc::ENOENT | libc::EFAULT))
}

fn note_call(thread: i32, paths: &mut Paths) -> io::Result<()> {
    let mut call = Call::default();
    let size = mem::size_of::<Call>();
    // SAFETY: the kernel writes at most `size` bytes, and any bytes make a `Call`.
    checked(unsafe {
        libc::syscall(libc::SYS_ptrace, GET_SYSCALL_INFO, c_long::from(thread), size, &raw mut call)
    })?;
    let operands =
        calls::operands(call.number as c_long).filter(|_| call.architecture == calls::ARCHITECTURE);
    let operands = operands.ok_or(ErrorKind::Unsupported)?;
    operands.iter().try_for_each(|operand| note_operand(thread, &call, operand, paths))
}

fn note_operand(thread: i32, call: &Call, operand: &Operand, paths: &mut Paths) -> io::Result<()> {
    let path =
        operand.path.map(|index| read_text(thread, call.arguments[index])).transpose()?.unwrap_or_default();
    // With no path a call is about its descriptor, which was noted when it was opened.
    if path.is_empty() && operand.reach == Reach::Entry && !operand.is_program {
        return Ok(());
    }
    let current_folder = || fs::read_link(format!("/proc/{thread}/cwd"));
    let folder = match operand.folder.map(|index| call.arguments[index] as c_int) {
        _ if path.starts_with(b"/") => PathBuf::new(),
        None | Some(libc::AT_FDCWD) => current_folder()?,
        Some(descriptor) => fs::read_link(format!("/proc/{thread}/fd/{descriptor}"))?,
    };
    let end = paths.follow(thread, &folder, &path, operand.reach);
    if operand.is_program {
        paths.follow_interpreters(thread, &current_folder()?, end);
    }
    Ok(())
}

/// A C string in the thread's memory. It is read a page at a time, since the next may not be mapped.
fn read_text(thread: i32, address: u64) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    while text.len() < libc::PATH_MAX as usize {
        let (start, from) = (text.len(), address.wrapping_add(text.len() as u64));
        let length = (SMALLEST_PAGE - from % SMALLEST_PAGE) as usize;
        text.resize(start + length, 0);
        let ours = libc::iovec { iov_base: text[start..].as_mut_ptr().cast(), iov_len: length };
        let theirs = libc::iovec { iov_base: from as *mut _, iov_len: length };
        // SAFETY: it writes at most `length` bytes, for which `text` has room.
        checked(unsafe { libc::process_vm_readv(thread, &ours, 1, &theirs, 1, 0) } as c_long)?;
        if let Some(end) = memchr::memchr(0, &text) {
            text.truncate(end);
            break;
        }
    }
    Ok(text)
}
