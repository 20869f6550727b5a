#!/bin/sh
set -eu
export PYTHONPATH=vendor DJANGO_SETTINGS_MODULE=project.settings

# Only the seed starts on an empty folder. Every scenario gets a copy of what it leaves.
if [ ! -e "$PARITY_DATA/db.sqlite3" ]; then
  python3 -m django migrate
  DJANGO_SUPERUSER_PASSWORD=only-for-checks \
    python3 -m django createsuperuser --noinput --username admin --email admin@example.com
fi
exec python3 -m django runserver --noreload --skip-checks "$PORT"
