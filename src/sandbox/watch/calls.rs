//! The system calls that name a path, and the seccomp filter that stops a command at each of them.

use libc::{BPF_ABS, BPF_JEQ, BPF_JGT, BPF_JMP, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};

use super::Reach;

/// Linux's number for the calling convention that these tables are for.
pub const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };

/// `fchmodat2`, the newest call that the tables take into account.
const NEWEST: c_long = 452;

/// These reach files in ways that aren't followed here. They and all newer calls fail as on an older
/// kernel, so programs fall back on others.
const ABSENT: [c_long; 2] = [libc::SYS_io_uring_setup, libc::SYS_openat2];

/// After one of these, a path may mean something else to the command than to its watcher.
const REMAPPING: [c_long; 6] = [
    libc::SYS_mount,
    libc::SYS_chroot,
    libc::SYS_pivot_root,
    libc::SYS_setns,
    libc::SYS_open_tree,
    libc::SYS_fsopen,
];

/// Where among a call's arguments a path is.
#[derive(Clone, Copy)]
pub struct Operand {
    /// The descriptor that it is relative to. The default is the current folder.
    pub folder: Option<usize>,
    pub path: Option<usize>,
    pub reach: Reach,
    pub is_program: bool,
}

const fn plain(path: usize, reach: Reach) -> Operand {
    Operand { folder: None, path: Some(path), reach, is_program: false }
}

const fn at(folder: usize, reach: Reach) -> Operand {
    Operand { folder: Some(folder), ..plain(folder + 1, reach) }
}

const LISTED: Operand = Operand { path: None, ..at(0, Reach::Listing) };

type Calls = (&'static [c_long], &'static [Operand]);

const CALLS: &[Calls] = &[
    (
        &[
            libc::SYS_openat,
            libc::SYS_newfstatat,
            libc::SYS_statx,
            libc::SYS_faccessat,
            libc::SYS_faccessat2,
            libc::SYS_readlinkat,
            libc::SYS_mkdirat,
            libc::SYS_mknodat,
            libc::SYS_fchmodat,
            libc::SYS_fchownat,
            libc::SYS_utimensat,
            libc::SYS_name_to_handle_at,
            NEWEST,
        ],
        &[at(0, Reach::Entry)],
    ),
    (
        &[
            libc::SYS_chdir,
            libc::SYS_truncate,
            libc::SYS_statfs,
            libc::SYS_getxattr,
            libc::SYS_lgetxattr,
            libc::SYS_listxattr,
            libc::SYS_llistxattr,
            libc::SYS_setxattr,
            libc::SYS_lsetxattr,
            libc::SYS_removexattr,
            libc::SYS_lremovexattr,
        ],
        &[plain(0, Reach::Entry)],
    ),
    (&[libc::SYS_getdents64], &[LISTED]),
    (&[libc::SYS_unlinkat], &[at(0, Reach::Subtree)]),
    (&[libc::SYS_renameat, libc::SYS_renameat2], &[at(0, Reach::Subtree), at(2, Reach::Subtree)]),
    (&[libc::SYS_linkat], &[at(0, Reach::Entry), at(2, Reach::Entry)]),
    (&[libc::SYS_symlinkat], &[at(1, Reach::Entry)]),
    (&[libc::SYS_inotify_add_watch], &[plain(1, Reach::Entry)]),
    (&[libc::SYS_fanotify_mark], &[at(3, Reach::Entry)]),
    (&[libc::SYS_execve], &[Operand { is_program: true, ..plain(0, Reach::Entry) }]),
    (&[libc::SYS_execveat], &[Operand { is_program: true, ..at(0, Reach::Entry) }]),
];

#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[Calls] = &[];

#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[Calls] = &[
    (
        &[
            libc::SYS_open,
            libc::SYS_creat,
            libc::SYS_stat,
            libc::SYS_lstat,
            libc::SYS_access,
            libc::SYS_readlink,
            libc::SYS_mkdir,
            libc::SYS_mknod,
            libc::SYS_chmod,
            libc::SYS_chown,
            libc::SYS_lchown,
            libc::SYS_utime,
            libc::SYS_utimes,
        ],
        &[plain(0, Reach::Entry)],
    ),
    (&[libc::SYS_getdents], &[LISTED]),
    (&[libc::SYS_futimesat], &[at(0, Reach::Entry)]),
    (&[libc::SYS_unlink, libc::SYS_rmdir], &[plain(0, Reach::Subtree)]),
    (&[libc::SYS_rename], &[plain(0, Reach::Subtree), plain(1, Reach::Subtree)]),
    (&[libc::SYS_link], &[plain(0, Reach::Entry), plain(1, Reach::Entry)]),
    (&[libc::SYS_symlink], &[plain(1, Reach::Entry)]),
];

/// `None` for a call that stopped the command and can't be accounted for.
pub fn operands(number: c_long) -> Option<&'static [Operand]> {
    CALLS.iter().chain(OLDER_CALLS).find(|(numbers, _)| numbers.contains(&number)).map(|(_, paths)| *paths)
}

pub fn filter() -> Vec<sock_filter> {
    // Offsets in `seccomp_data`.
    const NUMBER: u32 = 0;
    const ARCH: u32 = 4;
    const STOP: u32 = libc::SECCOMP_RET_TRACE;
    const NO_SUCH_CALL: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
    let statement = |code: u32, k| sock_filter { code: code as u16, jt: 0, jf: 0, k };
    let load = |offset| statement(BPF_LD | BPF_W | BPF_ABS, offset);
    let answer_if = |test, number: c_long, answer| {
        [sock_filter { jf: 1, ..statement(BPF_JMP | test, number as u32) }, statement(BPF_RET, answer)]
    };
    let is_native = sock_filter { jt: 1, ..statement(BPF_JMP | BPF_JEQ, ARCHITECTURE) };
    let watched = CALLS.iter().chain(OLDER_CALLS).flat_map(|(numbers, _)| *numbers).chain(&REMAPPING);

    let mut program = vec![load(ARCH), is_native, statement(BPF_RET, STOP), load(NUMBER)];
    program.extend(answer_if(BPF_JGT, NEWEST, NO_SUCH_CALL));
    program.extend(ABSENT.iter().flat_map(|number| answer_if(BPF_JEQ, *number, NO_SUCH_CALL)));
    program.extend(watched.flat_map(|number| answer_if(BPF_JEQ, *number, STOP)));
    program.push(statement(BPF_RET, libc::SECCOMP_RET_ALLOW));
    program
}
