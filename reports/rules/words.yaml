# The words by which the general rules read a status. docs/judging.md explains them.

# What a word in a phase, or in the name or reason of a condition, says. Case and punctuation are ignored.
senses:
  # A step on the way, which must be taken and proves little.
  step: [accepted, admitted, approved, configured, created, found, initialised, initialized, resolved, scheduled,
    registered, started, valid, validated, verified,
    # What a part does for as long as it works.
    following, leading, listening, replicating, streaming, watching]
  up: [active, applied, available, bound, compliant, connected, deployed, established, green, healthy, installed,
    insync, ok, online, operational, programmed, provisioned, ready, reconciled, released, running, serving, stable,
    synced, synchronized, up, uptodate, activated, alive, atlatestknown, attached, consistent, converged, inservice,
    issued, live, mounted, normal, passing, published, synchronised]
  # Success after which no further status is due.
  finished: [complete, completed, done, finished, passed, succeeded, success, successful, successfully]
  under_way: [bootstrapping, building, configuring, creating, deleting, deploying, draining, hibernated, hibernating,
    initialising, initializing, inprogress, installing, issuing, migrating, modifying, ongoing, paused, pausing, pending,
    preparing, processing, progress, progressing, provisioning, queued, reconciling, recovering, resizing, restarting,
    restoring, retrying, rolling, scaling, starting, stopped, stopping, suspended, syncing, terminating, updating,
    upgrading, waiting, decommissioning, rebalancing, rebuilding, repairing, replacing, resuming, rotating]
  gone: [deleted, destroyed, gone, removed, terminated]
  bad: [abnormal, backoff, blocked, broken, conflict, conflicted, crash, crashed, crashing, critical, dangling,
    degraded, disconnected, down, drift, drifted, errors, evicted, exceeded, exhausted, expired, failing, failures,
    fault, faulted, forbidden, inactive, incomplete, inconsistent, insufficient, killed, lost, misconfigured, mismatch,
    missing, noncompliant, notready, offline, orphaned, outdated, outofsync, partial, partially, pressure, problem,
    recoverable, red, rollback, rolled, stale, stuck, unable, unauthorized, unavailable, unbound, unhealthy,
    unreachable, unready, unresolved, unschedulable, unsuccessful, unsupported, unsynced, yellow,
    alarm, attention, dead, deadlock, expiring, impaired, inconclusive, interrupted, lagging, overdue, quarantined,
    revoked, unprocessable, violated, violation, warn, warning, wrong]
  gave_up: [aborted, canceled, cancelled, denied, error, errored, fail, failed, failure, fatal, invalid, rejected,
    stalled, terminal, timedout, timeout, unrecoverable, abandoned, declined, err, gaveup, givenup, panic, refused]

# The last word of a kind whose resources do a piece of work and end.
work_kinds: [action, apply, backup, build, deploy, execution, experiment, export, import, job, migration, operation,
  pipeline, plan, restore, rollback, run, scan, task, test, upgrade, workflow]
# For such a kind, these are no success.
busy: [running, active]

# These turn a phrase round.
negations: ["no", not, non, isn, isnt, aren, wasn, hasn, didn, doesn, never, cannot, "false", without]
# A phrase is success only if each of its words is good, a step, part of the kind's name, or one of these.
fillers: [all, and, are, been, cluster, components, fully, has, health, in, instances, is, members, nodes, normally,
  phase, pods, ready, replicas, resource, resources, services, state, status, the, was]
# These too are understood, beside a word for finished: CREATE_COMPLETE.
activities: [apply, bootstrap, configuration, create, creating, creation, deploy, deploying, deployment, download,
  import, install, installation, installing, provision, provisioning, reconcile, reconciliation, reconciling, rollout,
  scale, setup, start, sync, update, updating, upgrade, upgrading, upload]
# Finishing one of these is no success.
undoing: [cleanup, delete, deleting, deletion, draining, hibernated, hibernating, paused, pausing, removal, remove, stop,
  stopped, stopping, suspended, teardown, terminating, uninstall]
# A name with one of `demands` and one of `chores` or `activities` is bad: RestartRequired.
demands: [needed, needs, required, requires]
chores: [action, approval, bounce, downscale, intervention, migration, rebalance, reboot, recreate, redeploy, reload,
  renewal, repair, resize, restart, upscale]

# The fields that hold a phase word.
phase_fields: [phase, state, status, result, conclusion, outcome, health]
# These may follow such a word in a field's name: statusCode.
state_suffixes: [code, name, text, type, value]
# Every value under a name that ends so is a state, unless its own name has one of `descriptions`.
state_collections: [status, statuses, state, states, phases, results, health]
descriptions: [description, detail, details, id, image, kind, message, mode, name, namespace, policy, reason, strategy,
  type, url]
# A field whose name starts so holds the phase of another time.
other_times: [desired, target, previous, prev, initial, expected, requested]
# For a piece of configuration, there is nothing more to reach than these.
configured: [valid, configured, exists]
# With one of these, a phrase's good word is yet to come.
not_yet: [wait, await, awaiting, until, nearly, almost]
# These end a stage well, beside the words that end any work well.
stage_passed: [approved, ok, released, deployed, pass]

# The first of these conditions that is present speaks for the whole resource.
summary_conditions: [Ready, Succeeded, Complete, Completed, Available, Healthy, Established]
# While true, these conditions say that the platform gave up.
fatal_conditions: [Failed, Stalled]
# With one of these in its reason, a condition is false because its part was not asked for.
unwanted_reasons: [disabled, notenabled, notrequired, notapplicable, notconfigured, notneeded, notrequested, unused]

# A condition whose name ends so is advice, unless its message has one of `not_done`.
advice: [warning, warnings]
not_done: [ignored, ignoring, rejected, skipped]

# A resource is asked to be off by an off switch that is true, an on switch that is false, or a power field that
# holds one of `idle_states`.
off_switches: [halted, hibernate, hibernated, shutdown, stop, stopped]
on_switches: [running, poweredOn]
power_fields: [runStrategy, powerState, desiredState, desiredStatus, state]
idle_states: [halted, hibernated, "off", paused, poweredoff, poweroff, shutdown, shutoff, stopped, suspended]

ready_flags: [ready, healthy, readyToUse, available]
# A false flag is bad news if its name is one of `good_flags`, or ends in one of `good_flag_endings`.
good_flags: [applied, available, ok, passed, readytouse, succeeded, success, valid]
good_flag_endings: [ready, healthy, synced, reconciled]
# With such a flag true, nothing was done.
rehearsals: [dryrun, isdryrun, checkmode, planonly, simulated]
# Under any name but a description or a setting, a listed word of trouble counts. These are only advice there.
mild: [attention, expiring, red, warn, warning, yellow]
# A flag with one of these in its name is a setting, and no news: failOnError.
settings: [allow, auto, can, disable, enable, enabled, force, if, ignore, "on", should, skip, until, use, wait, when]
# The fields that explain a status, in order of preference.
message_fields: [message, error, errorMessage, failureMessage]
# A field with one of these in its name tells of an error, unless it also has one of `past_errors`.
errors: [error, errors, failure, failed, unplaced, unschedulable]
past_errors: [last, time, at, timestamp, date, history]
# Under a name with one of these, a status tells of what was.
past_parts: [history, events, previous, recent, retries, transition, transitions, conditions]
# So it does under a name that starts so. Under other names with `last`, such as lastOperation, is the latest news.
past_prefixes: [lastapplied, lasterror, lastfail, lastknown, laststate, lastsuccess, lasttermination]

# What operators call the number of copies, and the copies that are as they should be.
copies: [replicas, instances, size, nodes, members, count]
copies_up: [ready, available, healthy, updated]
# The first word of a field that holds what is in place, and of one that holds what a controller aims for.
actuals: [actual, available, current, deployed, installed, observed, ready, running]
# A block of a reported status that tells what is in place, besides those named as `actuals`.
inventories: [allocated, allocation, applied, attributes, capacity, config, configuration, details, effective, live,
  properties, provisioned, resources, settings]
targets: [desired, target, update, expected]
# A field such as reconciledGeneration, with one of these in its name, names a generation that was dealt with.
generations: [applied, observed, processed, ready, reconciled, successful, synced]
# The block of a status that mirrors a block of the spec under another name.
mirrored_blocks: {forProvider: atProvider}
# A field with one of these in its name tells one report of finished work from the next, unless it also has one of
# `clock_readings`.
run_ids: [attempt, build, completed, completion, ended, execution, finished, id, job, number, pipeline, run, started,
  url]
clock_readings: [ago, age, checked, heartbeat, poll, polled, report, request, seen, trace]
# A field with one of these in its name tells one run of a pipeline from another.
runs: [version, commit, revision, sha, tag, image, digest]
# A field with one of these in its name names the commit, unless it also has one of `other_commits`.
commits: [commit, sha]
other_commits: [author, base, before, branch, count, date, digest, image, last, message, parent, prev, previous,
  time, title, url]
# The fields of a status that may lead to the run of a stage.
link_fields: [link, url, run, run_url, runUrl, log, report]
# A field with one of these in its name, or in its parent's, says how much is asked.
amounts: [replicas, instances, copies, count, nodes, workers, shards, members, parallelism, completions, size, storage,
  disk, capacity, cpu, cpus, cores, memory, gpu, gpus, iops, requests, limits, gb, gib]
# The fields that a person who skims a list of changes looks for.
telling_fields: [filename, bucket, instance_type, instance_class, machine_type, cidr_block,
  minReplicas, maxReplicas, port, image, replicas, version, storage, size, schedule, subjects, roleRef,
  rules, host, tag, instances]

# Fields that the platform fills in anew when an object is made again from the same manifest.
assigned_fields: [clusterIP, clusterIPs, nodePort, healthCheckNodePort, volumeName]
