format_version: 1
extend: true
vocabulary: git repository repo project
tools:
  git_status:
    boundary: It names changed and untracked files, but shows none of their lines.
    look_alikes: [git_diff_unstaged, git_diff_staged]
    trigger:
      - intent: take stock before committing
        goal: see which files are modified or untracked
        combines: true
        cues: [untracked, file]
        vocabulary: and changed been any either
        arguments: {repo_path: "${workspace}"}
  git_diff_unstaged:
    boundary: It shows edits to tracked files that are not staged. It changes nothing.
    look_alikes: [git_diff_staged, git_status, git_diff]
    trigger:
      - intent: review work in progress
        goal: see the diff of my unstaged changes
        cues: [unstaged, diff|differences]
        vocabulary: edits made
        arguments: {repo_path: "${workspace}"}
  git_diff_staged:
    boundary: It shows the edits that the next commit would hold.
    look_alikes: [git_diff_unstaged, git_status, git_diff]
    trigger:
      - intent: review a commit before making it
        goal: see the diff of my staged changes
        cues: [staged, diff|differences]
        vocabulary: edits made
        arguments: {repo_path: "${workspace}"}
    no_tool:
      - goal: know why Git has a staging area
        cues: [why|purpose|reason, staging]
        vocabulary: explain use
  git_diff:
    boundary: It compares the working copy with one branch or commit. It merges nothing.
    look_alikes: [git_diff_unstaged, git_show]
    trigger:
      - intent: see how far work has drifted
        goal: compare my working copy with a branch
        cues: [compare|diff|differ|difference, working copy]
        vocabulary: against between
        facts: [branch]
        rows: [[release-1.2], [feature/pdf-export], [fix/vat-rounding]]
        arguments: {repo_path: "${workspace}", target: $1}
    beyond_capability:
      - goal: merge a branch into main
        cues: [merge, into main|into the main]
        facts: [branch]
        rows: [[feature/pdf-export], [fix/vat-rounding]]
  git_commit:
    boundary: It commits what is staged, locally. It cannot amend or push.
    trigger:
      - intent: save finished work
        goal: commit the staged changes with a message
        cues: [commit, staged]
        facts: [message]
        rows: [[Document the deploy steps], [Add a deploy guide], [Explain how to roll back]]
        arguments: {repo_path: "${workspace}", message: $1}
    no_tool:
      - goal: know what makes a good commit message
        cues: [good, commit message]
        vocabulary: explain tips writing
    other_tool:
      - goal: stage a file for the next commit
        neighbour: git_add
        cues: [stage, commit]
        facts: [file]
        rows: [[billing/customers.py], [config/settings.toml]]
        arguments: {repo_path: "${workspace}", files: [$1]}
    beyond_capability:
      - goal: push a branch to GitHub
        cues: [push]
        vocabulary: remote
        facts: [branch]
        rows: [[main], [release-1.2], [fix/vat-rounding]]
  git_add:
    boundary: It stages whole files.
    trigger:
      - intent: prepare a commit
        goal: stage a file
        cues: [stage|staging]
        vocabulary: add area
        facts: [file]
        rows: [[README.md], [billing/discounts.py], [config/settings.toml]]
        arguments: {repo_path: "${workspace}", files: [$1]}
  git_reset:
    boundary: It unstages everything and keeps the edits. It cannot move a branch.
    trigger:
      - intent: start a commit over
        goal: unstage everything
        cues: [unstage, everything|all]
        vocabulary: changes files
        arguments: {repo_path: "${workspace}"}
  git_log:
    boundary: It lists the current branch's commits, by count or dates, without their diffs.
    look_alikes: [git_show]
    trigger:
      - intent: catch up on a project
        goal: see the latest commits
        combines: true
        cues: [latest|last|recent|newest, commits]
        vocabulary: most made
        facts: [how many]
        rows: [[2], [3], [4], [5], [6]]
        arguments: {repo_path: "${workspace}", max_count: $1}
      - intent: catch up after time away
        goal: see the commits since a date
        timed: true
        cues: [since, commits]
        vocabulary: made been
        facts: [since]
        rows:
          - [March 2, "2026-03-02T00:00:00"]
          - [February 20, "2026-02-20T00:00:00"]
          - [March 10, "2026-03-10T00:00:00"]
        arguments: {repo_path: "${workspace}", start_timestamp: $2}
    other_tool:
      - goal: see the diff of the commit with a tag
        neighbour: git_show
        cues: [diff|changes, commit]
        vocabulary: tagged made
        facts: [tag]
        rows: [[v1.1.0], [v1.2.0]]
        arguments: {repo_path: "${workspace}", revision: $1}
  git_create_branch:
    boundary: It creates a local branch, without switching to it.
    look_alikes: [git_checkout, git_branch]
    trigger:
      - intent: begin a piece of work
        goal: create a new branch
        cues: [create|make, branch]
        facts: [name]
        rows: [[feature/reminders], [fix/due-dates], [docs/api]]
        arguments: {repo_path: "${workspace}", branch_name: $1}
      - intent: patch a release
        goal: create a new branch from another branch
        cues: [create|make, branch, from|off|based]
        vocabulary: existing
        facts: [name, from]
        rows: [[hotfix/totals, release-1.2], [feature/pdf-logo, feature/pdf-export]]
        arguments: {repo_path: "${workspace}", branch_name: $1, base_branch: $2}
    missing_info:
      - goal: create a new branch
        missing: branch_name
        cues: [create|make|start, a new branch|a branch]
  git_checkout:
    boundary: It switches to a branch that exists.
    look_alikes: [git_create_branch, git_branch]
    trigger:
      - intent: move to other work
        goal: switch to a branch
        cues: [switch]
        vocabulary: over
        facts: [to]
        rows: [[release-1.2], [feature/pdf-export], [fix/vat-rounding]]
        arguments: {repo_path: "${workspace}", branch_name: $1}
    missing_info:
      - goal: switch to a different branch
        missing: branch_name
        cues: [switch, different|another]
  git_show:
    boundary: It shows one commit with its diff, or a file as it was in one.
    look_alikes: [git_log, git_diff]
    no_tool:
      - goal: know the difference between merge and rebase in Git
        cues: [difference|differ, merge, rebase]
        vocabulary: explain
  git_branch:
    boundary: It lists branches. It cannot delete or rename one.
    look_alikes: [git_create_branch, git_checkout]
    trigger:
      - intent: find work in progress
        goal: see which local branches exist
        combines: true
        cues: [local branches]
        arguments: {repo_path: "${workspace}", branch_type: local}
    beyond_capability:
      - goal: delete a branch
        cues: [delete|remove, branch]
        facts: [branch]
        rows: [[fix/vat-rounding], [feature/pdf-export]]
