//! The solver's answers, by a hash of the solver's version and the query's text: in memory, and perhaps in a file.
//!
//! The file has one answer on a line and is only appended to, so several processes may share it. It is a convenience: if
//! it cannot be read or written, the solver is asked again.

use std::fs::{File, OpenOptions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::solver::Answer;

const FILE_NAME: &str = "answers";

const WORDS: [(Answer, &str); 3] =
    [(Answer::Unsatisfiable, "unsat"), (Answer::Satisfiable, "sat"), (Answer::Unknown, "unknown")];

pub(super) struct Cache {
    version: String,
    /// Each answer, with the limit of steps under which it was given.
    answers: Mutex<FxHashMap<u128, (Answer, u64)>>,
    file: Option<File>,
}

impl Cache {
    pub(super) fn open(folder: Option<&Path>, version: &str) -> Self {
        let path = folder.filter(|folder| std::fs::create_dir_all(folder).is_ok()).map(|folder| folder.join(FILE_NAME));
        let text = path.as_ref().and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
        Self {
            version: version.into(),
            answers: Mutex::new(text.lines().filter_map(parse_line).collect()),
            file: path.and_then(|path| OpenOptions::new().create(true).append(true).open(path).ok()),
        }
    }

    /// Two SipHashes, so that no two queries collide by chance.
    pub(super) fn key(&self, query: &str) -> u128 {
        let half = |seed: u8| {
            let mut hasher = DefaultHasher::new();
            (seed, &self.version, query).hash(&mut hasher);
            u128::from(hasher.finish())
        };
        half(0) << 64 | half(1)
    }

    /// The answer to a query. That the solver gave up counts only if it had at least `steps`.
    pub(super) fn get(&self, key: u128, steps: u64) -> Option<Answer> {
        let (answer, limit) = *self.answers.lock().expect("nothing panics under the lock").get(&key)?;
        (answer != Answer::Unknown || limit >= steps).then_some(answer)
    }

    pub(super) fn insert(&self, key: u128, answer: Answer, steps: u64) {
        let earlier = self.answers.lock().expect("nothing panics under the lock").insert(key, (answer, steps));
        if let Some(mut file) = self.file.as_ref().filter(|_| earlier != Some((answer, steps)))
            && let Some((_, word)) = WORDS.iter().find(|entry| entry.0 == answer)
        {
            _ = file.write_all(format!("{key:032x} {word} {steps}\n").as_bytes());
        }
    }
}

fn parse_line(line: &str) -> Option<(u128, (Answer, u64))> {
    let [key, word, steps] = Vec::from_iter(line.split(' '))[..] else { return None };
    let answer = WORDS.iter().find(|entry| entry.1 == word)?.0;
    Some((u128::from_str_radix(key, 16).ok()?, (answer, steps.parse().ok()?)))
}
