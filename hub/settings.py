"""Django's settings, taken from the environment. See docs/reference/configuration.md."""

from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
from celery.schedules import crontab
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from hub import __version__
from hub.ops.environment import (
    Environment,
    data_folder,
    database_of,
    mail_settings,
    orgs_by_domain,
    public_address,
    redis_address,
    sso_providers,
)
from hub.ops.keyfiles import stored_key
from hub.ops.logs import logging_settings
from hub.webhooks.networks import allowed_networks

django_stubs_ext.monkeypatch()
env = Environment()

# In a wheel, templates/ and static/ are inside the `hub` app instead.
CHECKOUT = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (CHECKOUT / "manage.py").exists()

_default_data_dir = CHECKOUT / "data" if IN_CHECKOUT else "~/.local/share/cliq-hub"
DATA_DIR = data_folder(env.str("HUB_DATA_DIR", "") or _default_data_dir)

DEBUG = env.flag("HUB_DEBUG")
SECRET_KEY = env.str("HUB_SECRET_KEY", "") or stored_key(DATA_DIR / "secret.key")
ENCRYPTION_KEYS = env.str("HUB_ENCRYPTION_KEYS", "").replace(",", " ").split() or [
    stored_key(DATA_DIR / "encryption.key")
]
if min(map(len, ENCRYPTION_KEYS)) < 32:
    raise ImproperlyConfigured(
        "Each of HUB_ENCRYPTION_KEYS needs 32 characters or more. Try `openssl rand -hex 32`."
    )

# The public address

HUB_URL = public_address(_url) if (_url := env.text("HUB_URL")) else ""
_address = urlsplit(HUB_URL or "http://localhost")
_host = f"[{_address.hostname}]" if "[" in _address.netloc else _address.hostname
ALLOWED_HOSTS = [_host, "localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS = [HUB_URL] if HUB_URL else []
if _address.scheme == "https":
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
ALLAUTH_TRUSTED_PROXY_COUNT = env.count("HUB_PROXY_COUNT", 0)

# The site

INSTALLED_APPS = [
    "hub",
    "catalog",
    "runs",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "allauth.usersessions",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "lucide",
]
METRICS_TOKEN = env.text("HUB_METRICS_TOKEN")
MIDDLEWARE = [
    "hub.ops.requests.RequestIdMiddleware",
    *(["hub.ops.metrics.MetricsMiddleware"] if METRICS_TOKEN else []),
    "django.middleware.security.SecurityMiddleware",
    "hub.ops.static.StaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "hub.ops.admission.AdmissionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "hub.sessions.middleware.LastUseMiddleware",
    "hub.web.middleware.RefusalMiddleware",
    "hub.submissions.middleware.OnceMiddleware",
]
ROOT_URLCONF = "hub.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [CHECKOUT / "templates"] if IN_CHECKOUT else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["hub.web.tags"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "hub.web.context.site",
                "hub.accounts.context.sign_in",
            ],
        },
    }
]
FORM_RENDERER = "hub.web.forms.Renderer"
CSRF_FAILURE_VIEW = "hub.web.errors.csrf_failure"
STATIC_URL = "/static/"
STATICFILES_DIRS = [CHECKOUT / "static"] if IN_CHECKOUT else []
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
        "object-src": [NONE],
    }
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024
IDLE_SECONDS = env.count("HUB_IDLE_SECONDS", 60, least=1)
TIME_ZONE = "UTC"
USE_I18N = False

# Data

REQUEST_THREADS = 8  # in each web process, and so also the size of its connection pool
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
if DATABASE_URL := env.text("DATABASE_URL"):
    _database = database_of(DATABASE_URL)
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "hub.sqlite3"}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["CONN_MAX_AGE"] = None
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
else:
    _database["ENGINE"] = "hub.ops.postgresql"
    # By default the pool waits ever longer to reconnect, and a long outage would outlast itself.
    _pool = {"min_size": 1, "max_size": REQUEST_THREADS + 2, "timeout": 5, "reconnect_timeout": 5}
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        **_database.get("OPTIONS", {}),
        "pool": _pool,
        # Prepared statements, since most queries take longer to plan than to run.
        "server_side_binding": True,
        "prepare_threshold": 2,
    }
DATABASES = {"default": _database}

REDIS_URL = redis_address(env.text("REDIS_URL"))
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    if REDIS_URL
    else {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "hub_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},  # culling would forget rate limits
    }
}

# Runs

MAX_ARTIFACT_BYTES = env.megabytes("HUB_MAX_ARTIFACT_MB", 50)
MAX_LOG_BYTES = env.megabytes("HUB_MAX_LOG_MB", 10)
RUN_RETENTION_DAYS = env.count("HUB_RUN_RETENTION_DAYS", 0, most=100_000)

if _bucket := env.str("HUB_S3_BUCKET", ""):
    _artifacts = {
        "BACKEND": "runs.artifacts.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": _bucket},
    }
else:
    _artifacts = {
        "BACKEND": "runs.artifacts.storage.DurableStorage",
        "OPTIONS": {"location": DATA_DIR / "artifacts"},
    }
STORAGES = {
    "default": _artifacts,
    "staticfiles": {"BACKEND": "hub.ops.static.VersionedStorage"},
}

# Jobs

CELERY_BROKER_URL = REDIS_URL or "filesystem://localhost"
if not REDIS_URL:
    (_queue := DATA_DIR / "jobs").mkdir(exist_ok=True)
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(_queue),
        "data_folder_out": str(_queue),
        "control_folder": str(DATA_DIR / "jobs-control"),
        "polling_interval": 0.1,
    }
else:
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 10, "socket_connect_timeout": 5}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_IMPORTS = [
    "catalog.oauth.tasks",
    "catalog.secrets.tasks",
    "hub.accounts.tasks",
    "hub.invitations.tasks",
    "hub.notices.tasks",
    "hub.submissions.tasks",
    "hub.webhooks.tasks",
    "runs.insights.tasks",
    "runs.tasks",
]
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # in memory, since every job is safe to repeat
_SWEEP = {"schedule": 10, "options": {"expires": 60}}  # so that none pile up while workers are down
CELERY_BEAT_SCHEDULE = {
    "forget-expired": {"task": "hub.accounts.tasks.forget_expired", "schedule": crontab(minute=7)},
    "forget-invitations": {
        "task": "hub.invitations.tasks.forget_expired",
        "schedule": crontab(minute=7),
    },
    "forget-deliveries": {
        "task": "hub.webhooks.tasks.forget_expired",
        "schedule": crontab(minute=7),
    },
    "forget-submissions": {
        "task": "hub.submissions.tasks.forget_expired",
        "schedule": crontab(minute=7),
    },
    "tend-grants": {"task": "catalog.oauth.tasks.tend_grants", "schedule": crontab(minute=22)},
    "warn-of-expiry": {
        "task": "catalog.secrets.tasks.warn_of_expiry",
        "schedule": crontab(minute=7),
    },
    "sweep-notices": {"task": "hub.notices.tasks.send_due", **_SWEEP},
    "sweep-webhooks": {"task": "hub.webhooks.tasks.sweep", **_SWEEP},
    "sweep-runs": {"task": "runs.tasks.sweep", **_SWEEP, "schedule": 3},
    "fire-schedules": {"task": "runs.tasks.fire_schedules", **_SWEEP, "schedule": 3},
    "pause-triggers": {"task": "runs.tasks.pause_triggers", **_SWEEP},
    "tally-runs": {"task": "runs.insights.tasks.tally_runs", **_SWEEP},
    "forget-old-runs": {"task": "runs.tasks.forget_old_runs", "schedule": crontab(minute=37)},
}
WEBHOOK_ALLOWED_NETWORKS = allowed_networks(env.str("HUB_WEBHOOK_ALLOWED_NETWORKS", ""))

# Mail

MAIL_IS_SET_UP = bool(_mail_url := env.text("HUB_EMAIL_URL"))
if MAIL_IS_SET_UP:
    vars().update(mail_settings(_mail_url, env.text("HUB_EMAIL_FROM")))
EMAIL_TIMEOUT = 10

# Signing in

AUTH_USER_MODEL = "hub.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
] + [{"NAME": "hub.accounts.validators.NotTheUsernameValidator"}]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "hub.accounts.adapters.AccountAdapter"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_PRESERVE_USERNAME_CASING = False
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_CHANGE_EMAIL = True
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""
ACCOUNT_EMAIL_CONFIRMATION_AUTHENTICATED_REDIRECT_URL = "account_email"
ACCOUNT_REAUTHENTICATION_REQUIRED = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_RATE_LIMITS = {
    "login": "30/m/ip",
    "login_failed": "10/m/ip,5/5m/key",
    "confirm_email": "5/10m/user",
    "start_login": "20/m/ip",
    "login_code": "20/5m/user,100/5m/ip",
}
ACCOUNT_FORMS = {
    "login": "hub.accounts.forms.LoginForm",
    "reauthenticate": "hub.accounts.forms.ReauthenticateForm",
    "change_password": "hub.accounts.forms.ChangePasswordForm",
    "set_password": "hub.accounts.forms.SetPasswordForm",
    "reset_password": "hub.accounts.forms.ResetPasswordForm",
    "reset_password_from_key": "hub.accounts.forms.ResetPasswordKeyForm",
}
ACCOUNT_PASSWORD_RESET_TOKEN_GENERATOR = "hub.sessions.reset_links.TokenGenerator"
PASSWORD_RESET_TIMEOUT = 24 * 3600
OPEN_SIGNUP = env.flag("HUB_OPEN_SIGNUP")

MFA_ADAPTER = "hub.accounts.second_factor.Adapter"
MFA_FORMS = {"activate_totp": "hub.accounts.second_factor.ActivateForm"}
MFA_TOTP_ISSUER = "Cliq Hub"
MFA_TOTP_TOLERANCE = 1  # one period either way, for slow fingers and wrong clocks
MFA_ALLOW_UNVERIFIED_EMAIL = True  # without mail, no address can be confirmed

OIDC_ISSUER = env.text("HUB_OIDC_ISSUER").rstrip("/")
OIDC_NAME = env.text("HUB_OIDC_NAME") or "single sign-on"
OIDC_JOIN = orgs_by_domain(env.str("HUB_OIDC_JOIN", ""))
SOCIALACCOUNT_PROVIDERS = sso_providers(
    OIDC_ISSUER,
    env.text("HUB_OIDC_CLIENT_ID"),
    env.text("HUB_OIDC_CLIENT_SECRET"),
    OIDC_NAME,
    env.text("HUB_OIDC_AUTH_METHOD").lower(),
)
SOCIALACCOUNT_ADAPTER = "hub.accounts.sso.Adapter"
SOCIALACCOUNT_EMAIL_AUTHENTICATION_AUTO_CONNECT = True

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["hub.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["hub.api.authentication.IsPersonOrService"],
    "DEFAULT_PARSER_CLASSES": ["hub.api.json.Parser"],
    "DEFAULT_RENDERER_CLASSES": ["hub.api.json.Renderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "hub.api.json.AlwaysJson",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "hub.api.schema.Schema",
    "EXCEPTION_HANDLER": "hub.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Cliq Hub",
    "DESCRIPTION": "Send `Authorization: Bearer cliq_tok_…`. Unknown request fields are ignored, "
    "and `null` counts as absent.",
    "VERSION": __version__,
    "OAS_VERSION": "3.1.0",
    "SCHEMA_PATH_PREFIX": "/v1",
    "POSTPROCESSING_HOOKS": [],  # leaves each enum beside its field
}

LOGGING = logging_settings(
    env.text("HUB_LOG_FORMAT").lower() or "text",
    env.text("HUB_LOG_LEVEL").upper() or "WARNING",
)

# Installing blueprints from git

GIT_HOSTS = [host.strip().lower() for host in env.list("HUB_GIT_HOSTS", default=[]) if host.strip()]
GIT_SECONDS = env.count("HUB_GIT_SECONDS", 30, least=1)
GIT_MEGABYTES = env.count("HUB_GIT_MEGABYTES", 50, least=1)
