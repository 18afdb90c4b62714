//! The words for facts about reading a file.

use super::{Voice, Worded};
use crate::notice::{DataNotice, DataReason};

impl DataNotice {
    pub(super) fn code(&self) -> &'static str {
        match *self {}
    }
}

impl Worded for DataNotice {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}

impl Worded for DataReason {
    fn words(&self, _voice: Voice) -> String {
        match *self {}
    }
}
