"""Plays pull requests on a real Gitea, whose webhook goes to the given address.

    python3 reviews.py WEBHOOK_URL NEW_CLONE

prints the commit that each story put on main, as JSON, and runs until its standard input ends.
"""

import json
import sys

from forge import DEV_A, DEV_B, LEAD_A, Forge

with Forge("shop/manifests", sys.argv[1]) as forge:
    landed = {"direct": forge.push_to_main(DEV_A, "Start", {"start": "1"})}
    for style in ("merge", "squash", "rebase"):
        pull = forge.propose(DEV_A, style, f"Land by {style}", {style: "1"})
        forge.review(pull, LEAD_A)
        landed[style] = forge.merge(pull, LEAD_A, style).landed[-1]

    pull = forge.propose(DEV_A, "stale", "Push after the approval", {"stale": "1"})
    forge.review(pull, LEAD_A)
    forge.commit(pull, DEV_A, "More", {"stale": "2"})
    forge.push(pull, DEV_A)
    landed["stale"] = forge.merge(pull, LEAD_A, "merge").landed[-1]

    # The squashed commit does not show the second author. Only the webhook of their push does.
    pull = forge.propose(DEV_A, "shared", "Approved by one who pushed", {"shared": "1"})
    forge.commit(pull, DEV_B, "More", {"shared": "2"})
    forge.push(pull, DEV_B)
    forge.review(pull, DEV_B)
    landed["shared"] = forge.merge(pull, LEAD_A, "squash").landed[-1]

    forge.git("checkout", "-B", "main", forge.main())
    forge.git("clone", "--quiet", ".", sys.argv[2])
    print(json.dumps(landed), flush=True)
    sys.stdin.read()
