# Save as .gitlab-ci.yml, and turn on "Pipelines must succeed".
variables:
  GIT_DEPTH: "0"
  PREFLIGHT_URL: https://example.com/preflight.git
  PREFLIGHT_COMMIT: COMMIT
default:
  image: golang:1.26
  before_script:
    - git clone --quiet "$PREFLIGHT_URL" /tmp/preflight
    - git -C /tmp/preflight checkout --quiet --detach "$PREFLIGHT_COMMIT"
    - go install -C /tmp/preflight ./cmd/preflight
merge-request:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      project=origin base=refs/preflight/target
      # A fork's pipeline runs in the fork, whose branches say nothing.
      [ "$CI_MERGE_REQUEST_PROJECT_URL" = "$CI_PROJECT_URL" ] || project=$CI_MERGE_REQUEST_PROJECT_URL.git
      git fetch --quiet "$project" "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:$base"
      preflight check --rev HEAD --base "$base" --config-from "$base"
default-branch:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - |
      case ${CI_COMMIT_BEFORE_SHA:?} in
      *[!0]*) # not all zeros
        git cat-file -e "$CI_COMMIT_BEFORE_SHA" || git fetch --quiet origin "$CI_COMMIT_BEFORE_SHA"
        base=$CI_COMMIT_BEFORE_SHA config=$CI_COMMIT_BEFORE_SHA ;;
      *)
        empty=$(git mktree </dev/null)
        base=$(git -c user.name=ci -c user.email=ci commit-tree -m empty "$empty") config=HEAD ;;
      esac
      preflight check --rev HEAD --base "$base" --config-from "$config"
