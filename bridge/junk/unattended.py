"""Tell a folder that a crash left from one that is being made right now, or is not DSH's."""

import os
import time

from bridge.catalog.snapshot import id_of
from bridge.dsh.folders import Folder
from bridge.dsh.layout import is_named_as_session
from bridge.junk.survey import Survey

CREATION_SECONDS = 60


def is_unattended(survey: Survey, folder: Folder) -> bool:
    try:
        age = time.time() - os.stat(folder.path).st_mtime
    except OSError:
        return False
    is_left = age > CREATION_SECONDS and id_of(folder) not in survey.residents
    return is_left and is_named_as_session(folder.path)
