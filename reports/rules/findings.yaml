# Each kind of finding: how grave it is, and what the pages and notifications call it.

stuck:
  severity: medium
  title: Stuck
  meaning: The change made no progress for longer than the policy allows.
regressed:
  severity: high
  title: Lost
  meaning: What had been achieved stopped working, and nobody had asked for a change.
stale-status:
  severity: medium
  title: No recent status
  meaning: No status was reported in the time that the policy allows.
intent-lowered:
  severity: low
  title: Request lowered
  meaning: A request that was stuck or had failed was replaced by a smaller one.
foreign-status:
  severity: high
  title: Status from the wrong reporter
  meaning: Someone who may not report on this resource did. Their report was not counted.
denied:
  severity: medium
  title: Write refused
  meaning: A write was refused for lack of permission.
coverage-gap:
  severity: medium
  title: Evidence missing
  meaning: For a time, some evidence was not recorded.
clock-skew:
  severity: low
  title: Wrong clock
  meaning: Some records carry times that cannot be right.
erased:
  severity: low
  title: Content erased
  meaning: The author or the content of some records was removed, on the record.
conflicting-status:
  severity: medium
  title: Reporters disagree
  meaning: Two reporters disagree on whether the request is achieved.
hollow-ready:
  severity: medium
  title: Ready, but its parts are not
  meaning: The resource reports ready while something that it owns or needs does not.
undefined-state:
  severity: low
  title: Unknown state
  meaning: A status uses a state that the policy does not list.
unapproved:
  severity: high
  title: Not approved
  meaning: The change lacks the approvals that the policy asks for.
self-approved:
  severity: high
  title: Approved by its author
  meaning: The change was approved by a person who made it.
late-approval:
  severity: medium
  title: Approved late
  meaning: The approval came after the deadline.
freeze-breach:
  severity: high
  title: Made during a freeze
  meaning: The change was made while changes were frozen.
untested:
  severity: high
  title: Not tested
  meaning: The change went live before its tests had passed.
ticket-reused:
  severity: medium
  title: Ticket used again
  meaning: The ticket had been used for other changes before.
drift:
  severity: high
  title: Drift
  meaning: What runs is not what was declared.
cleared:
  severity: low
  title: Cleared afterwards
  meaning: A finding stood until an approval with an earlier date was recorded.
rewritten:
  severity: high
  title: Branch rewritten
  meaning: A branch no longer contains a commit that it once had.
