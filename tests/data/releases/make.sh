#!/bin/sh
# Keeps a small ledger and a pack of the `askgot` on the path, in a folder named for its version.
# Run it once for each release. The key in that folder is public, and protects nothing.
set -eu
releases=$(cd "$(dirname "$0")" && pwd)
folder="$releases/$(askgot --version | cut -d' ' -f2)"
mkdir "$folder"
cd "$folder"
export USER=operator SUDO_USER=operator ASKGOT_DB=askgot.db ASKGOT_KEY_FILE=askgot.key

askgot init --origin example.com/release-sample
askgot key public > askgot.pub
echo '{stuck_after: 15s, resources: [{kind: Release, approvals: 1}]}' > policy.yaml
askgot policy apply policy.yaml
askgot token create ci --role spec > /dev/null
askgot record approval --author lead@example.com --ticket CHG-1 --decision approved --at 2026-09-19T10:00:00Z
askgot record spec --kind Release --name api --author ci@example.com --ticket CHG-1 --at 2026-09-19T11:00:00Z \
    --spec '{"version": "1.10", "owner": "Zoë", "limit": 9007199254740993, "password": "made-up"}'
askgot record status --kind Release --name api --author deployer --at 2026-09-19T11:04:00Z --status '{"phase": "Succeeded"}'
askgot record note --author pat@example.com --text 'Released early'
askgot checkpoint > earlier.checkpoint

askgot key rotate
gzip -dc "$releases/../bad-day/audit.log.gz" | grep -E '"name":"(orders-api|payments)' | askgot import - --source lab
git clone --quiet --branch main "$releases/../release-day/repo.bundle" clone
git -C clone remote set-url origin https://git.example.com/shop/deploy.git
askgot import clone
gzip -dc "$releases/../release-day/pulls.json.gz" | askgot import -
for run in 01-create-staging 14-destroy-staging; do
    (cd "$releases/../infra-day" && askgot import "$run" --db "$folder/askgot.db" --key-file "$folder/askgot.key" \
        --source cloud --namespace staging --author ci@example.com)
done
askgot token allow auditors --group audit --role comment
askgot hold add --namespace staging --reason 'litigation LIT-7'
askgot erase author --by pat@example.com --reason 'privacy request' --yes
askgot pack -o pack.zip --from 2026-09-01 --to 2027-01-01 --sample 2 --seed release
askgot log | sha256sum | cut -d' ' -f1 > log.sha256
askgot report changes -o changes.csv
gzip -9n askgot.db
rm -rf policy.yaml askgot.newest clone
