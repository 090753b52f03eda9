format_version: 1
tools:
  git_status: {arguments: &repository {repo_path: "${workspace}"}}
  git_diff_unstaged: {arguments: *repository}
  git_diff_staged: {arguments: *repository}
  git_diff: {arguments: {<<: *repository, target: HEAD~1}}
  git_log: {arguments: {<<: *repository, max_count: 10}}
  git_show: {arguments: {<<: *repository, revision: HEAD}}
  git_branch: {arguments: {<<: *repository, branch_type: local}}
  git_reset: {arguments: *repository}
  git_add: {arguments: {<<: *repository, files: [billing/discounts.py]}}
  git_commit: {arguments: {<<: *repository, message: Add discounts}}
  git_create_branch: {arguments: {<<: *repository, branch_name: discounts}}
  git_checkout: {arguments: {<<: *repository, branch_name: discounts}}
