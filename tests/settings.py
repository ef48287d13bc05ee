"""The Hub's settings, with a scratch data folder and cheap password hashing."""

import atexit
import gc
import os
import shutil
import sys
import tempfile

gc.set_threshold(20_000)  # as manage.py does

# The tests start hundreds of Pythons, and each would compile the project anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False

for name in [name for name in os.environ if name.startswith(("HUB_", "CLIQ_"))]:
    del os.environ[name]
os.environ.pop("REDIS_URL", None)
# Never the DATABASE_URL of a real Hub that happens to be set in this shell.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["HUB_DATA_DIR"] = tempfile.mkdtemp(prefix="cliq-hub-tests-")
atexit.register(shutil.rmtree, os.environ["HUB_DATA_DIR"], ignore_errors=True)

from hub.settings import *  # noqa: E402, F403
from hub.settings import DATA_DIR, DATABASE_URL, DATABASES  # noqa: E402

if not DATABASE_URL:
    # A file, so that each thread has a connection of its own, as in production.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 24

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
CELERY_TASK_ALWAYS_EAGER = True
