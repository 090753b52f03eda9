format_version: 1
tools:
  git_status: {arguments: &repository {repo_path: "${workspace}"}}
  git_diff_unstaged: {arguments: *repository}
  git_diff_staged: {arguments: *repository}
  git_diff: {arguments: {<<: *repository, target: HEAD~1}}
  git_log: {arguments: {<<: *repository, max_count: 3}}
  git_show: {arguments: {<<: *repository, revision: HEAD}}
  git_branch: {arguments: {<<: *repository, branch_type: local}}
  git_reset: {arguments: *repository}
  git_add: {arguments: {<<: *repository, files: [README.md]}}
  git_commit: {arguments: {<<: *repository, message: Mention credit notes}}
  git_create_branch: {arguments: {<<: *repository, branch_name: credit-notes}}
  git_checkout: {arguments: {<<: *repository, branch_name: credit-notes}}
