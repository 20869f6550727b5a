//! Digests parity's own code, so that a change to how it captures or compares changes the keys.

use walkdir::WalkDir;

const CAPTURE_CODE: &[&str] = &["src/browser", "src/model", "src/pipeline/pool", "src/sandbox", "src/worker"];
const COMPARE_CODE: &[&str] = &["src/compare"];

fn main() -> std::io::Result<()> {
    println!("cargo::rustc-env=PARITY_CAPTURE_CODE={}", digest(CAPTURE_CODE)?);
    println!("cargo::rustc-env=PARITY_COMPARE_CODE={}", digest(COMPARE_CODE)?);
    Ok(())
}

fn digest(folders: &[&str]) -> std::io::Result<blake3::Hash> {
    let mut hasher = blake3::Hasher::new();
    for folder in folders {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                hasher.update(path.as_os_str().as_encoded_bytes());
                hasher.update(blake3::hash(&std::fs::read(&path)?).as_bytes());
            }
        }
    }
    Ok(hasher.finalize())
}
