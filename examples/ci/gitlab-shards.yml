# Judges a merge request in three shards. Put this in place of the jobs of gitlab.yml.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
shard:
  parallel: 3
  script:
    - |
      project=origin base=refs/preflight/target
      # A fork's pipeline runs in the fork, whose branches say nothing.
      [ "$CI_MERGE_REQUEST_PROJECT_URL" = "$CI_PROJECT_URL" ] || project=$CI_MERGE_REQUEST_PROJECT_URL.git
      git fetch --quiet "$project" "+refs/heads/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME:$base"
      if [ $(($(od -An -N2 -tu2 /dev/urandom) % 10)) = 0 ]; then set -- --no-cache; fi
      preflight check --rev HEAD --base "$base" --config-from "$base" --attested origin "$@" \
        --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --json >"shard-$CI_NODE_INDEX.json"
  artifacts:
    when: always
    paths: [shard-*.json]
verdict:
  needs: [shard]
  when: always
  script:
    - preflight join shard-*.json
