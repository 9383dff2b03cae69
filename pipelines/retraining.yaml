# PIPELINE DEFINITION
# Name: weftscan
# Description: Retrain on a workspace's data, and gate the winner
# Inputs:
#    ref: str [Default: 'main']
#    repository: str
components:
  comp-augment:
    executorLabel: exec-augment
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        augmented:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
  comp-cluster:
    executorLabel: exec-cluster
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        fit:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        priors:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
  comp-compare:
    executorLabel: exec-compare
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        comparison:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        leaderboard:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-evaluate-ca-efficientdet:
    executorLabel: exec-evaluate-ca-efficientdet
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        scores:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-evaluate-capsnet:
    executorLabel: exec-evaluate-capsnet
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        scores:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-evaluate-cascade-rcnn:
    executorLabel: exec-evaluate-cascade-rcnn
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        scores:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-evaluate-weftnet:
    executorLabel: exec-evaluate-weftnet
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        scores:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-evaluate-wnet:
    executorLabel: exec-evaluate-wnet
    inputDefinitions:
      artifacts:
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
        scores:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
  comp-gather-ca-efficientdet:
    executorLabel: exec-gather-ca-efficientdet
    inputDefinitions:
      artifacts:
        earlier:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isOptional: true
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        method:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        gathered:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-gather-capsnet:
    executorLabel: exec-gather-capsnet
    inputDefinitions:
      artifacts:
        earlier:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isOptional: true
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        method:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        gathered:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-gather-cascade-rcnn:
    executorLabel: exec-gather-cascade-rcnn
    inputDefinitions:
      artifacts:
        earlier:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isOptional: true
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        method:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        gathered:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-gather-weftnet:
    executorLabel: exec-gather-weftnet
    inputDefinitions:
      artifacts:
        earlier:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isOptional: true
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        method:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        gathered:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-gather-wnet:
    executorLabel: exec-gather-wnet
    inputDefinitions:
      artifacts:
        earlier:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
          isOptional: true
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        method:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        gathered:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-ingest:
    executorLabel: exec-ingest
    inputDefinitions:
      parameters:
        data:
          parameterType: STRING
        settings:
          parameterType: STRING
        splits:
          parameterType: STRING
        storage:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        counts:
          artifactType:
            schemaTitle: system.Metrics
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        page:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
      parameters:
        Output:
          parameterType: BOOLEAN
  comp-register:
    executorLabel: exec-register
    inputDefinitions:
      artifacts:
        comparison:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        evaluated:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
      parameters:
        provenance:
          parameterType: STRUCT
        settings:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        registration:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
        report:
          artifactType:
            schemaTitle: system.HTML
            schemaVersion: 0.0.1
  comp-resolve:
    executorLabel: exec-resolve
    inputDefinitions:
      parameters:
        image:
          parameterType: STRING
        methods:
          parameterType: LIST
        pinned_methods:
          parameterType: BOOLEAN
        ref:
          parameterType: STRING
        repository:
          parameterType: STRING
        storage:
          parameterType: STRING
    outputDefinitions:
      parameters:
        augment:
          parameterType: STRING
        champion:
          parameterType: STRING
        cluster:
          parameterType: STRING
        compare:
          parameterType: STRING
        data:
          parameterType: STRING
        evaluate:
          parameterType: STRING
        ingest:
          parameterType: STRING
        need_boxes:
          parameterType: LIST
        params:
          parameterType: STRING
        provenance:
          parameterType: STRUCT
        splits:
          parameterType: STRING
        train:
          parameterType: STRUCT
  comp-settings-ca-efficientdet:
    executorLabel: exec-settings-ca-efficientdet
    inputDefinitions:
      parameters:
        by_method:
          parameterType: STRUCT
        has_boxes:
          parameterType: BOOLEAN
        method:
          parameterType: STRING
        need_boxes:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-settings-capsnet:
    executorLabel: exec-settings-capsnet
    inputDefinitions:
      parameters:
        by_method:
          parameterType: STRUCT
        has_boxes:
          parameterType: BOOLEAN
        method:
          parameterType: STRING
        need_boxes:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-settings-cascade-rcnn:
    executorLabel: exec-settings-cascade-rcnn
    inputDefinitions:
      parameters:
        by_method:
          parameterType: STRUCT
        has_boxes:
          parameterType: BOOLEAN
        method:
          parameterType: STRING
        need_boxes:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-settings-weftnet:
    executorLabel: exec-settings-weftnet
    inputDefinitions:
      parameters:
        by_method:
          parameterType: STRUCT
        has_boxes:
          parameterType: BOOLEAN
        method:
          parameterType: STRING
        need_boxes:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-settings-wnet:
    executorLabel: exec-settings-wnet
    inputDefinitions:
      parameters:
        by_method:
          parameterType: STRUCT
        has_boxes:
          parameterType: BOOLEAN
        method:
          parameterType: STRING
        need_boxes:
          parameterType: LIST
    outputDefinitions:
      parameters:
        Output:
          parameterType: STRING
  comp-train-ca-efficientdet:
    executorLabel: exec-train-ca-efficientdet
    inputDefinitions:
      artifacts:
        augmented:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        priors:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        champion:
          parameterType: STRING
        gpus:
          parameterType: NUMBER_INTEGER
        method:
          parameterType: STRING
        settings:
          parameterType: STRING
        storage:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-train-capsnet:
    executorLabel: exec-train-capsnet
    inputDefinitions:
      artifacts:
        augmented:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        priors:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        champion:
          parameterType: STRING
        gpus:
          parameterType: NUMBER_INTEGER
        method:
          parameterType: STRING
        settings:
          parameterType: STRING
        storage:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-train-cascade-rcnn:
    executorLabel: exec-train-cascade-rcnn
    inputDefinitions:
      artifacts:
        augmented:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        priors:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        champion:
          parameterType: STRING
        gpus:
          parameterType: NUMBER_INTEGER
        method:
          parameterType: STRING
        settings:
          parameterType: STRING
        storage:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-train-weftnet:
    executorLabel: exec-train-weftnet
    inputDefinitions:
      artifacts:
        augmented:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        priors:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        champion:
          parameterType: STRING
        gpus:
          parameterType: NUMBER_INTEGER
        method:
          parameterType: STRING
        settings:
          parameterType: STRING
        storage:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
  comp-train-wnet:
    executorLabel: exec-train-wnet
    inputDefinitions:
      artifacts:
        augmented:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        dataset:
          artifactType:
            schemaTitle: system.Dataset
            schemaVersion: 0.0.1
        priors:
          artifactType:
            schemaTitle: system.Artifact
            schemaVersion: 0.0.1
      parameters:
        champion:
          parameterType: STRING
        gpus:
          parameterType: NUMBER_INTEGER
        method:
          parameterType: STRING
        settings:
          parameterType: STRING
        storage:
          parameterType: STRING
    outputDefinitions:
      artifacts:
        trained:
          artifactType:
            schemaTitle: system.Model
            schemaVersion: 0.0.1
deploymentSpec:
  executors:
    exec-augment:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - augment
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef augment(dataset: Input[Dataset], settings: str, augmented: Output[Dataset])\
          \ -> None:\n    \"\"\"Paste rare defects onto other cloth.\"\"\"\n    from\
          \ pathlib import Path\n\n    from weftscan.kubeflow.revision import params_from\n\
          \    from weftscan.steps.augment import augment\n\n    params = params_from(settings)\n\
          \    augment(Path(dataset.path), Path(augmented.path), params.augment, params.seed)\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-cluster:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - cluster
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef cluster(\n    dataset: Input[Dataset], settings: str, priors:\
          \ Output[Artifact], fit: Output[Metrics]\n) -> None:\n    \"\"\"Find the\
          \ working scale, windows and anchors.\"\"\"\n    from pathlib import Path\n\
          \n    from weftscan.kubeflow.revision import params_from\n    from weftscan.steps.cluster\
          \ import cluster\n\n    params = params_from(settings)\n    found = cluster(Path(dataset.path),\
          \ Path(priors.path), params.cluster, params.seed)\n    fit.log_metric(\"\
          working_scale\", found.scale)\n    fit.log_metric(\"anchor_coverage\", found.coverage[\"\
          clustered\"].share)\n    Path(fit.path).touch()\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-compare:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - compare
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef compare(\n    evaluated: Input[Model],\n    dataset: Input[Dataset],\n\
          \    settings: str,\n    comparison: Output[Artifact],\n    leaderboard:\
          \ Output[Metrics],\n) -> None:\n    \"\"\"Pick the best method on validation.\"\
          \"\"\n    from pathlib import Path\n\n    from weftscan.kubeflow.revision\
          \ import params_from\n    from weftscan.steps.compare import compare\n\n\
          \    params = params_from(settings)\n    methods = [Path(evaluated.path,\
          \ name) for name in params.methods]\n    board = compare(methods, Path(dataset.path),\
          \ Path(comparison.path), params.compare)\n    for standing in board.standings:\n\
          \        if standing.value is not None:\n            leaderboard.log_metric(standing.method,\
          \ standing.value)\n    if board.drawn:\n        leaderboard.log_metric(\"\
          drawn_defects\", 1)\n    Path(leaderboard.path).touch()\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-evaluate-ca-efficientdet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(\n    trained: Input[Model],\n    dataset: Input[Dataset],\n\
          \    settings: str,\n    evaluated: Output[Model],\n    scores: Output[Metrics],\n\
          ) -> None:\n    \"\"\"Calibrate a model's thresholds, and score it.\"\"\"\
          \n    from pathlib import Path\n\n    from weftscan.kubeflow.revision import\
          \ params_from\n    from weftscan.steps.evaluate import METRICS, evaluate\n\
          \n    params = params_from(settings)\n    paths = Path(trained.path), Path(dataset.path),\
          \ Path(evaluated.path)\n    measured = evaluate(*paths, params.evaluate,\
          \ params.seed)\n    for split, result in measured.splits.items():\n    \
          \    for name in METRICS:\n            if result.measures[name] is not None:\n\
          \                scores.log_metric(f\"{split}_{name}\", result.measures[name])\n\
          \    for flag, name in ((\"drawn\", \"drawn_defects\"), (\"estimated\",\
          \ \"estimated_false_alarms\")):\n        if measured.flags[flag]:\n    \
          \        scores.log_metric(name, 1)\n    Path(scores.path).touch()\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-evaluate-capsnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(\n    trained: Input[Model],\n    dataset: Input[Dataset],\n\
          \    settings: str,\n    evaluated: Output[Model],\n    scores: Output[Metrics],\n\
          ) -> None:\n    \"\"\"Calibrate a model's thresholds, and score it.\"\"\"\
          \n    from pathlib import Path\n\n    from weftscan.kubeflow.revision import\
          \ params_from\n    from weftscan.steps.evaluate import METRICS, evaluate\n\
          \n    params = params_from(settings)\n    paths = Path(trained.path), Path(dataset.path),\
          \ Path(evaluated.path)\n    measured = evaluate(*paths, params.evaluate,\
          \ params.seed)\n    for split, result in measured.splits.items():\n    \
          \    for name in METRICS:\n            if result.measures[name] is not None:\n\
          \                scores.log_metric(f\"{split}_{name}\", result.measures[name])\n\
          \    for flag, name in ((\"drawn\", \"drawn_defects\"), (\"estimated\",\
          \ \"estimated_false_alarms\")):\n        if measured.flags[flag]:\n    \
          \        scores.log_metric(name, 1)\n    Path(scores.path).touch()\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-evaluate-cascade-rcnn:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(\n    trained: Input[Model],\n    dataset: Input[Dataset],\n\
          \    settings: str,\n    evaluated: Output[Model],\n    scores: Output[Metrics],\n\
          ) -> None:\n    \"\"\"Calibrate a model's thresholds, and score it.\"\"\"\
          \n    from pathlib import Path\n\n    from weftscan.kubeflow.revision import\
          \ params_from\n    from weftscan.steps.evaluate import METRICS, evaluate\n\
          \n    params = params_from(settings)\n    paths = Path(trained.path), Path(dataset.path),\
          \ Path(evaluated.path)\n    measured = evaluate(*paths, params.evaluate,\
          \ params.seed)\n    for split, result in measured.splits.items():\n    \
          \    for name in METRICS:\n            if result.measures[name] is not None:\n\
          \                scores.log_metric(f\"{split}_{name}\", result.measures[name])\n\
          \    for flag, name in ((\"drawn\", \"drawn_defects\"), (\"estimated\",\
          \ \"estimated_false_alarms\")):\n        if measured.flags[flag]:\n    \
          \        scores.log_metric(name, 1)\n    Path(scores.path).touch()\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-evaluate-weftnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(\n    trained: Input[Model],\n    dataset: Input[Dataset],\n\
          \    settings: str,\n    evaluated: Output[Model],\n    scores: Output[Metrics],\n\
          ) -> None:\n    \"\"\"Calibrate a model's thresholds, and score it.\"\"\"\
          \n    from pathlib import Path\n\n    from weftscan.kubeflow.revision import\
          \ params_from\n    from weftscan.steps.evaluate import METRICS, evaluate\n\
          \n    params = params_from(settings)\n    paths = Path(trained.path), Path(dataset.path),\
          \ Path(evaluated.path)\n    measured = evaluate(*paths, params.evaluate,\
          \ params.seed)\n    for split, result in measured.splits.items():\n    \
          \    for name in METRICS:\n            if result.measures[name] is not None:\n\
          \                scores.log_metric(f\"{split}_{name}\", result.measures[name])\n\
          \    for flag, name in ((\"drawn\", \"drawn_defects\"), (\"estimated\",\
          \ \"estimated_false_alarms\")):\n        if measured.flags[flag]:\n    \
          \        scores.log_metric(name, 1)\n    Path(scores.path).touch()\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-evaluate-wnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - evaluate
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef evaluate(\n    trained: Input[Model],\n    dataset: Input[Dataset],\n\
          \    settings: str,\n    evaluated: Output[Model],\n    scores: Output[Metrics],\n\
          ) -> None:\n    \"\"\"Calibrate a model's thresholds, and score it.\"\"\"\
          \n    from pathlib import Path\n\n    from weftscan.kubeflow.revision import\
          \ params_from\n    from weftscan.steps.evaluate import METRICS, evaluate\n\
          \n    params = params_from(settings)\n    paths = Path(trained.path), Path(dataset.path),\
          \ Path(evaluated.path)\n    measured = evaluate(*paths, params.evaluate,\
          \ params.seed)\n    for split, result in measured.splits.items():\n    \
          \    for name in METRICS:\n            if result.measures[name] is not None:\n\
          \                scores.log_metric(f\"{split}_{name}\", result.measures[name])\n\
          \    for flag, name in ((\"drawn\", \"drawn_defects\"), (\"estimated\",\
          \ \"estimated_false_alarms\")):\n        if measured.flags[flag]:\n    \
          \        scores.log_metric(name, 1)\n    Path(scores.path).touch()\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-gather-ca-efficientdet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gather
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gather(\n    method: str, evaluated: Input[Model], gathered:\
          \ Output[Model], earlier: Input[Model] = None\n) -> None:\n    \"\"\"Add\
          \ a method to the folder of all, as a component can't take any number of\
          \ artifacts.\"\"\"\n    import shutil\n    from pathlib import Path\n\n\
          \    if earlier:\n        shutil.copytree(earlier.path, gathered.path, dirs_exist_ok=True)\n\
          \    shutil.copytree(evaluated.path, Path(gathered.path, method), dirs_exist_ok=True)\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-gather-capsnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gather
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gather(\n    method: str, evaluated: Input[Model], gathered:\
          \ Output[Model], earlier: Input[Model] = None\n) -> None:\n    \"\"\"Add\
          \ a method to the folder of all, as a component can't take any number of\
          \ artifacts.\"\"\"\n    import shutil\n    from pathlib import Path\n\n\
          \    if earlier:\n        shutil.copytree(earlier.path, gathered.path, dirs_exist_ok=True)\n\
          \    shutil.copytree(evaluated.path, Path(gathered.path, method), dirs_exist_ok=True)\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-gather-cascade-rcnn:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gather
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gather(\n    method: str, evaluated: Input[Model], gathered:\
          \ Output[Model], earlier: Input[Model] = None\n) -> None:\n    \"\"\"Add\
          \ a method to the folder of all, as a component can't take any number of\
          \ artifacts.\"\"\"\n    import shutil\n    from pathlib import Path\n\n\
          \    if earlier:\n        shutil.copytree(earlier.path, gathered.path, dirs_exist_ok=True)\n\
          \    shutil.copytree(evaluated.path, Path(gathered.path, method), dirs_exist_ok=True)\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-gather-weftnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gather
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gather(\n    method: str, evaluated: Input[Model], gathered:\
          \ Output[Model], earlier: Input[Model] = None\n) -> None:\n    \"\"\"Add\
          \ a method to the folder of all, as a component can't take any number of\
          \ artifacts.\"\"\"\n    import shutil\n    from pathlib import Path\n\n\
          \    if earlier:\n        shutil.copytree(earlier.path, gathered.path, dirs_exist_ok=True)\n\
          \    shutil.copytree(evaluated.path, Path(gathered.path, method), dirs_exist_ok=True)\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-gather-wnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - gather
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef gather(\n    method: str, evaluated: Input[Model], gathered:\
          \ Output[Model], earlier: Input[Model] = None\n) -> None:\n    \"\"\"Add\
          \ a method to the folder of all, as a component can't take any number of\
          \ artifacts.\"\"\"\n    import shutil\n    from pathlib import Path\n\n\
          \    if earlier:\n        shutil.copytree(earlier.path, gathered.path, dirs_exist_ok=True)\n\
          \    shutil.copytree(evaluated.path, Path(gathered.path, method), dirs_exist_ok=True)\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-ingest:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - ingest
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef ingest(\n    data: str,\n    storage: str,\n    splits: str,\n\
          \    settings: str,\n    dataset: Output[Dataset],\n    counts: Output[Metrics],\n\
          \    page: Output[HTML],\n) -> bool:\n    \"\"\"Fetch a version of the data\
          \ and pack it. The result is whether it has enough boxes.\"\"\"\n    import\
          \ shutil\n    import tempfile\n    from pathlib import Path\n\n    from\
          \ weftscan.common.storage import open_storage\n    from weftscan.data.dataset\
          \ import Dataset as Packed\n    from weftscan.data.sufficiency import has_enough_boxes\n\
          \    from weftscan.kubeflow.remote import DataVersion, fetch_data\n    from\
          \ weftscan.kubeflow.revision import params_from\n    from weftscan.reports.data_page\
          \ import DATA_PAGE\n    from weftscan.steps.ingest import ingest\n\n   \
          \ params = params_from(settings)\n    with tempfile.TemporaryDirectory()\
          \ as scratch:\n        folder, history = Path(scratch, \"data\"), Path(scratch,\
          \ \"history.csv\")\n        fetch_data(DataVersion.model_validate_json(data),\
          \ folder)\n        history.write_bytes(open_storage(storage).read(splits)\
          \ or b\"\")\n        summary = ingest(folder, Path(dataset.path), params.ingest,\
          \ params.seed, history)\n    shutil.copyfile(Path(dataset.path, DATA_PAGE),\
          \ page.path)\n    for split, count in summary[\"splits\"].items():\n   \
          \     counts.log_metric(split, count)\n    for listed in (\"styles\", \"\
          problems\"):\n        counts.log_metric(listed, len(summary[listed]))\n\
          \    Path(counts.path).touch()\n    dataset.metadata[\"styles\"] = list(summary[\"\
          styles\"])\n    return has_enough_boxes(Packed(Path(dataset.path)))\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-register:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - register
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef register(\n    comparison: Input[Artifact],\n    evaluated: Input[Model],\n\
          \    dataset: Input[Dataset],\n    settings: str,\n    provenance: dict,\n\
          \    registration: Output[Artifact],\n    report: Output[HTML],\n) -> None:\n\
          \    \"\"\"Register the winner, and put it to the gate. It must never be\
          \ cached.\"\"\"\n    import shutil\n    from pathlib import Path\n\n   \
          \ from weftscan.evaluation.evaluated import REPORT\n    from weftscan.kubeflow.revision\
          \ import params_from\n    from weftscan.registry.store import Store\n  \
          \  from weftscan.steps.register import register\n\n    params = params_from(settings)\n\
          \    result = register(\n        Path(comparison.path),\n        [Path(evaluated.path,\
          \ name) for name in params.methods],\n        Path(dataset.path),\n    \
          \    Path(registration.path),\n        Store.server(),\n        params.registration,\n\
          \        params.seed,\n        params=params.as_written(),\n        provenance=provenance,\n\
          \    )\n    registration.metadata.update(result.model_dump(exclude_none=True))\n\
          \    shutil.copyfile(Path(registration.path, REPORT), report.path)\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-resolve:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - resolve
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef resolve(\n    repository: str, ref: str, methods: list, pinned_methods:\
          \ bool, storage: str, image: str\n) -> NamedTuple(\n    \"Resolved\",\n\
          \    [\n        (\"data\", str),\n        (\"splits\", str),\n        (\"\
          champion\", str),\n        (\"ingest\", str),\n        (\"augment\", str),\n\
          \        (\"cluster\", str),\n        (\"train\", dict),\n        (\"need_boxes\"\
          , list),\n        (\"evaluate\", str),\n        (\"compare\", str),\n  \
          \      (\"params\", str),\n        (\"provenance\", dict),\n    ],\n):\n\
          \    \"\"\"Turn a git ref into the data's hash and each step's settings.\
          \ It must never be cached.\"\"\"\n    import json\n\n    from weftscan import\
          \ __version__\n    from weftscan.kubeflow.champion import shelve_champion\n\
          \    from weftscan.kubeflow.earlier_splits import pin_splits\n    from weftscan.kubeflow.revision\
          \ import read_revision, stage_settings\n    from weftscan.registry.rights\
          \ import require_rights\n    from weftscan.registry.store import Store\n\
          \n    revision = read_revision(repository, ref)\n    if not pinned_methods:\n\
          \        revision.require_methods(methods)\n    params = revision.params.model_copy(update={\"\
          methods\": methods})\n    require_rights(Store.server(), params.registration.name)\
          \  # now, and not after the training\n    return (\n        revision.data.model_dump_json(),\n\
          \        pin_splits(revision, storage, image),\n        shelve_champion(params.registration.name,\
          \ storage),\n        stage_settings(params, \"ingest\"),\n        stage_settings(params,\
          \ \"augment\"),\n        stage_settings(params, \"cluster\"),\n        {method:\
          \ stage_settings(params, \"train\", method) for method in methods},\n  \
          \      params.methods_that_need_boxes,\n        stage_settings(params, \"\
          evaluate\"),\n        stage_settings(params, \"compare\"),\n        json.dumps(params.as_written()),\n\
          \        {\n            \"weftscan.version\": __version__,\n           \
          \ \"mlflow.source.git.commit\": revision.commit,\n            \"data.dvc_hash\"\
          : revision.data.md5,\n            \"image\": image,\n        },\n    )\n\
          \n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-settings-ca-efficientdet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - settings
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef settings(by_method: dict, method: str, need_boxes: list, has_boxes:\
          \ bool) -> str:\n    \"\"\"Pick one method's settings, so that an edit to\
          \ another's leaves its training cached.\n\n    Every training waits for\
          \ this, so none starts if any method lacks the boxes that it needs.\n  \
          \  \"\"\"\n    if need_boxes and not has_boxes:\n        from weftscan.workspace.inputs\
          \ import too_few_boxes\n\n        raise too_few_boxes(need_boxes)\n    return\
          \ str(by_method[method])\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-settings-capsnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - settings
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef settings(by_method: dict, method: str, need_boxes: list, has_boxes:\
          \ bool) -> str:\n    \"\"\"Pick one method's settings, so that an edit to\
          \ another's leaves its training cached.\n\n    Every training waits for\
          \ this, so none starts if any method lacks the boxes that it needs.\n  \
          \  \"\"\"\n    if need_boxes and not has_boxes:\n        from weftscan.workspace.inputs\
          \ import too_few_boxes\n\n        raise too_few_boxes(need_boxes)\n    return\
          \ str(by_method[method])\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-settings-cascade-rcnn:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - settings
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef settings(by_method: dict, method: str, need_boxes: list, has_boxes:\
          \ bool) -> str:\n    \"\"\"Pick one method's settings, so that an edit to\
          \ another's leaves its training cached.\n\n    Every training waits for\
          \ this, so none starts if any method lacks the boxes that it needs.\n  \
          \  \"\"\"\n    if need_boxes and not has_boxes:\n        from weftscan.workspace.inputs\
          \ import too_few_boxes\n\n        raise too_few_boxes(need_boxes)\n    return\
          \ str(by_method[method])\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-settings-weftnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - settings
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef settings(by_method: dict, method: str, need_boxes: list, has_boxes:\
          \ bool) -> str:\n    \"\"\"Pick one method's settings, so that an edit to\
          \ another's leaves its training cached.\n\n    Every training waits for\
          \ this, so none starts if any method lacks the boxes that it needs.\n  \
          \  \"\"\"\n    if need_boxes and not has_boxes:\n        from weftscan.workspace.inputs\
          \ import too_few_boxes\n\n        raise too_few_boxes(need_boxes)\n    return\
          \ str(by_method[method])\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-settings-wnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - settings
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef settings(by_method: dict, method: str, need_boxes: list, has_boxes:\
          \ bool) -> str:\n    \"\"\"Pick one method's settings, so that an edit to\
          \ another's leaves its training cached.\n\n    Every training waits for\
          \ this, so none starts if any method lacks the boxes that it needs.\n  \
          \  \"\"\"\n    if need_boxes and not has_boxes:\n        from weftscan.workspace.inputs\
          \ import too_few_boxes\n\n        raise too_few_boxes(need_boxes)\n    return\
          \ str(by_method[method])\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '4'
        image: weftscan:0.2.0-cpu
        resources:
          cpuLimit: 4.0
          cpuRequest: 1.0
          memoryLimit: 8.589934592
          memoryRequest: 1.073741824
          resourceCpuLimit: '4'
          resourceCpuRequest: '1'
          resourceMemoryLimit: 8Gi
          resourceMemoryRequest: 1Gi
    exec-train-ca-efficientdet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(\n    method: str,\n    dataset: Input[Dataset],\n    augmented:\
          \ Input[Dataset],\n    priors: Input[Artifact],\n    settings: str,\n  \
          \  gpus: int,\n    storage: str,\n    champion: str,\n    trained: Output[Model],\n\
          ) -> None:\n    \"\"\"Train one method. With several GPUs, the command restarts\
          \ itself under torchrun.\"\"\"\n    import json\n    import subprocess\n\
          \    import sys\n\n    # Not `auto`: a pod that was promised a GPU and has\
          \ none must fail, and not crawl for days.\n    hardware = {\"train.device\"\
          : \"cuda\" if gpus else \"cpu\", \"train.gpus\": max(gpus, 1)}\n    changes\
          \ = json.loads(settings) | hardware\n    subprocess.run(\n        [\n  \
          \          *(sys.executable, \"-m\", \"weftscan\", \"train\", dataset.path,\
          \ f\"--method={method}\"),\n            *(f\"--augmented={augmented.path}\"\
          , f\"--priors={priors.path}\", f\"--out={trained.path}\"),\n           \
          \ *(f\"--checkpoints={storage}/checkpoints\", f\"--champion={storage}/{champion}\"\
          ),\n            *(f\"--set={key}={json.dumps(value)}\" for key, value in\
          \ changes.items()),\n        ],\n        check=True,\n    )\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '8'
        image: weftscan:0.2.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuLimit: 8.0
          cpuRequest: 8.0
          memoryLimit: 34.359738368
          memoryRequest: 34.359738368
          resourceCpuLimit: '8'
          resourceCpuRequest: '8'
          resourceMemoryLimit: 32Gi
          resourceMemoryRequest: 32Gi
    exec-train-capsnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(\n    method: str,\n    dataset: Input[Dataset],\n    augmented:\
          \ Input[Dataset],\n    priors: Input[Artifact],\n    settings: str,\n  \
          \  gpus: int,\n    storage: str,\n    champion: str,\n    trained: Output[Model],\n\
          ) -> None:\n    \"\"\"Train one method. With several GPUs, the command restarts\
          \ itself under torchrun.\"\"\"\n    import json\n    import subprocess\n\
          \    import sys\n\n    # Not `auto`: a pod that was promised a GPU and has\
          \ none must fail, and not crawl for days.\n    hardware = {\"train.device\"\
          : \"cuda\" if gpus else \"cpu\", \"train.gpus\": max(gpus, 1)}\n    changes\
          \ = json.loads(settings) | hardware\n    subprocess.run(\n        [\n  \
          \          *(sys.executable, \"-m\", \"weftscan\", \"train\", dataset.path,\
          \ f\"--method={method}\"),\n            *(f\"--augmented={augmented.path}\"\
          , f\"--priors={priors.path}\", f\"--out={trained.path}\"),\n           \
          \ *(f\"--checkpoints={storage}/checkpoints\", f\"--champion={storage}/{champion}\"\
          ),\n            *(f\"--set={key}={json.dumps(value)}\" for key, value in\
          \ changes.items()),\n        ],\n        check=True,\n    )\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '8'
        image: weftscan:0.2.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuLimit: 8.0
          cpuRequest: 8.0
          memoryLimit: 34.359738368
          memoryRequest: 34.359738368
          resourceCpuLimit: '8'
          resourceCpuRequest: '8'
          resourceMemoryLimit: 32Gi
          resourceMemoryRequest: 32Gi
    exec-train-cascade-rcnn:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(\n    method: str,\n    dataset: Input[Dataset],\n    augmented:\
          \ Input[Dataset],\n    priors: Input[Artifact],\n    settings: str,\n  \
          \  gpus: int,\n    storage: str,\n    champion: str,\n    trained: Output[Model],\n\
          ) -> None:\n    \"\"\"Train one method. With several GPUs, the command restarts\
          \ itself under torchrun.\"\"\"\n    import json\n    import subprocess\n\
          \    import sys\n\n    # Not `auto`: a pod that was promised a GPU and has\
          \ none must fail, and not crawl for days.\n    hardware = {\"train.device\"\
          : \"cuda\" if gpus else \"cpu\", \"train.gpus\": max(gpus, 1)}\n    changes\
          \ = json.loads(settings) | hardware\n    subprocess.run(\n        [\n  \
          \          *(sys.executable, \"-m\", \"weftscan\", \"train\", dataset.path,\
          \ f\"--method={method}\"),\n            *(f\"--augmented={augmented.path}\"\
          , f\"--priors={priors.path}\", f\"--out={trained.path}\"),\n           \
          \ *(f\"--checkpoints={storage}/checkpoints\", f\"--champion={storage}/{champion}\"\
          ),\n            *(f\"--set={key}={json.dumps(value)}\" for key, value in\
          \ changes.items()),\n        ],\n        check=True,\n    )\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '8'
        image: weftscan:0.2.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuLimit: 8.0
          cpuRequest: 8.0
          memoryLimit: 34.359738368
          memoryRequest: 34.359738368
          resourceCpuLimit: '8'
          resourceCpuRequest: '8'
          resourceMemoryLimit: 32Gi
          resourceMemoryRequest: 32Gi
    exec-train-weftnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(\n    method: str,\n    dataset: Input[Dataset],\n    augmented:\
          \ Input[Dataset],\n    priors: Input[Artifact],\n    settings: str,\n  \
          \  gpus: int,\n    storage: str,\n    champion: str,\n    trained: Output[Model],\n\
          ) -> None:\n    \"\"\"Train one method. With several GPUs, the command restarts\
          \ itself under torchrun.\"\"\"\n    import json\n    import subprocess\n\
          \    import sys\n\n    # Not `auto`: a pod that was promised a GPU and has\
          \ none must fail, and not crawl for days.\n    hardware = {\"train.device\"\
          : \"cuda\" if gpus else \"cpu\", \"train.gpus\": max(gpus, 1)}\n    changes\
          \ = json.loads(settings) | hardware\n    subprocess.run(\n        [\n  \
          \          *(sys.executable, \"-m\", \"weftscan\", \"train\", dataset.path,\
          \ f\"--method={method}\"),\n            *(f\"--augmented={augmented.path}\"\
          , f\"--priors={priors.path}\", f\"--out={trained.path}\"),\n           \
          \ *(f\"--checkpoints={storage}/checkpoints\", f\"--champion={storage}/{champion}\"\
          ),\n            *(f\"--set={key}={json.dumps(value)}\" for key, value in\
          \ changes.items()),\n        ],\n        check=True,\n    )\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '8'
        image: weftscan:0.2.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuLimit: 8.0
          cpuRequest: 8.0
          memoryLimit: 34.359738368
          memoryRequest: 34.359738368
          resourceCpuLimit: '8'
          resourceCpuRequest: '8'
          resourceMemoryLimit: 32Gi
          resourceMemoryRequest: 32Gi
    exec-train-wnet:
      container:
        args:
        - --executor_input
        - '{{$}}'
        - --function_to_execute
        - train
        command:
        - sh
        - -ec
        - 'program_path=$(mktemp -d)


          printf "%s" "$0" > "$program_path/ephemeral_component.py"

          _KFP_RUNTIME=true python3 -m kfp.dsl.executor_main                         --component_module_path                         "$program_path/ephemeral_component.py"                         "$@"

          '
        - "\nimport kfp\nfrom kfp import dsl\nfrom kfp.dsl import *\nfrom typing import\
          \ *\n\ndef train(\n    method: str,\n    dataset: Input[Dataset],\n    augmented:\
          \ Input[Dataset],\n    priors: Input[Artifact],\n    settings: str,\n  \
          \  gpus: int,\n    storage: str,\n    champion: str,\n    trained: Output[Model],\n\
          ) -> None:\n    \"\"\"Train one method. With several GPUs, the command restarts\
          \ itself under torchrun.\"\"\"\n    import json\n    import subprocess\n\
          \    import sys\n\n    # Not `auto`: a pod that was promised a GPU and has\
          \ none must fail, and not crawl for days.\n    hardware = {\"train.device\"\
          : \"cuda\" if gpus else \"cpu\", \"train.gpus\": max(gpus, 1)}\n    changes\
          \ = json.loads(settings) | hardware\n    subprocess.run(\n        [\n  \
          \          *(sys.executable, \"-m\", \"weftscan\", \"train\", dataset.path,\
          \ f\"--method={method}\"),\n            *(f\"--augmented={augmented.path}\"\
          , f\"--priors={priors.path}\", f\"--out={trained.path}\"),\n           \
          \ *(f\"--checkpoints={storage}/checkpoints\", f\"--champion={storage}/{champion}\"\
          ),\n            *(f\"--set={key}={json.dumps(value)}\" for key, value in\
          \ changes.items()),\n        ],\n        check=True,\n    )\n\n"
        env:
        - name: OMP_NUM_THREADS
          value: '8'
        image: weftscan:0.2.0-cuda
        resources:
          accelerator:
            count: '1'
            resourceCount: '1'
            resourceType: nvidia.com/gpu
            type: nvidia.com/gpu
          cpuLimit: 8.0
          cpuRequest: 8.0
          memoryLimit: 34.359738368
          memoryRequest: 34.359738368
          resourceCpuLimit: '8'
          resourceCpuRequest: '8'
          resourceMemoryLimit: 32Gi
          resourceMemoryRequest: 32Gi
pipelineInfo:
  description: Retrain on a workspace's data, and gate the winner
  name: weftscan
root:
  dag:
    tasks:
      augment:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-augment
        dependentTasks:
        - ingest
        - resolve
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: augment
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: augment
      cluster:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-cluster
        dependentTasks:
        - ingest
        - resolve
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: cluster
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: cluster
      compare:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-compare
        dependentTasks:
        - gather-capsnet
        - ingest
        - resolve
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            evaluated:
              taskOutputArtifact:
                outputArtifactKey: gathered
                producerTask: gather-capsnet
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: compare
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: compare
      evaluate-ca-efficientdet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-evaluate-ca-efficientdet
        dependentTasks:
        - ingest
        - resolve
        - train-ca-efficientdet
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            trained:
              taskOutputArtifact:
                outputArtifactKey: trained
                producerTask: train-ca-efficientdet
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: evaluate
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: evaluate-ca-efficientdet
      evaluate-capsnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-evaluate-capsnet
        dependentTasks:
        - ingest
        - resolve
        - train-capsnet
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            trained:
              taskOutputArtifact:
                outputArtifactKey: trained
                producerTask: train-capsnet
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: evaluate
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: evaluate-capsnet
      evaluate-cascade-rcnn:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-evaluate-cascade-rcnn
        dependentTasks:
        - ingest
        - resolve
        - train-cascade-rcnn
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            trained:
              taskOutputArtifact:
                outputArtifactKey: trained
                producerTask: train-cascade-rcnn
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: evaluate
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: evaluate-cascade-rcnn
      evaluate-weftnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-evaluate-weftnet
        dependentTasks:
        - ingest
        - resolve
        - train-weftnet
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            trained:
              taskOutputArtifact:
                outputArtifactKey: trained
                producerTask: train-weftnet
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: evaluate
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: evaluate-weftnet
      evaluate-wnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-evaluate-wnet
        dependentTasks:
        - ingest
        - resolve
        - train-wnet
        inputs:
          artifacts:
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            trained:
              taskOutputArtifact:
                outputArtifactKey: trained
                producerTask: train-wnet
          parameters:
            settings:
              taskOutputParameter:
                outputParameterKey: evaluate
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: evaluate-wnet
      gather-ca-efficientdet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-gather-ca-efficientdet
        dependentTasks:
        - evaluate-ca-efficientdet
        - gather-wnet
        inputs:
          artifacts:
            earlier:
              taskOutputArtifact:
                outputArtifactKey: gathered
                producerTask: gather-wnet
            evaluated:
              taskOutputArtifact:
                outputArtifactKey: evaluated
                producerTask: evaluate-ca-efficientdet
          parameters:
            method:
              runtimeValue:
                constant: ca-efficientdet
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: gather-ca-efficientdet
      gather-capsnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-gather-capsnet
        dependentTasks:
        - evaluate-capsnet
        - gather-cascade-rcnn
        inputs:
          artifacts:
            earlier:
              taskOutputArtifact:
                outputArtifactKey: gathered
                producerTask: gather-cascade-rcnn
            evaluated:
              taskOutputArtifact:
                outputArtifactKey: evaluated
                producerTask: evaluate-capsnet
          parameters:
            method:
              runtimeValue:
                constant: capsnet
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: gather-capsnet
      gather-cascade-rcnn:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-gather-cascade-rcnn
        dependentTasks:
        - evaluate-cascade-rcnn
        - gather-ca-efficientdet
        inputs:
          artifacts:
            earlier:
              taskOutputArtifact:
                outputArtifactKey: gathered
                producerTask: gather-ca-efficientdet
            evaluated:
              taskOutputArtifact:
                outputArtifactKey: evaluated
                producerTask: evaluate-cascade-rcnn
          parameters:
            method:
              runtimeValue:
                constant: cascade-rcnn
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: gather-cascade-rcnn
      gather-weftnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-gather-weftnet
        dependentTasks:
        - evaluate-weftnet
        inputs:
          artifacts:
            evaluated:
              taskOutputArtifact:
                outputArtifactKey: evaluated
                producerTask: evaluate-weftnet
          parameters:
            method:
              runtimeValue:
                constant: weftnet
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: gather-weftnet
      gather-wnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-gather-wnet
        dependentTasks:
        - evaluate-wnet
        - gather-weftnet
        inputs:
          artifacts:
            earlier:
              taskOutputArtifact:
                outputArtifactKey: gathered
                producerTask: gather-weftnet
            evaluated:
              taskOutputArtifact:
                outputArtifactKey: evaluated
                producerTask: evaluate-wnet
          parameters:
            method:
              runtimeValue:
                constant: wnet
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: gather-wnet
      ingest:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-ingest
        dependentTasks:
        - resolve
        inputs:
          parameters:
            data:
              taskOutputParameter:
                outputParameterKey: data
                producerTask: resolve
            settings:
              taskOutputParameter:
                outputParameterKey: ingest
                producerTask: resolve
            splits:
              taskOutputParameter:
                outputParameterKey: splits
                producerTask: resolve
            storage:
              runtimeValue:
                constant: s3://pipeline
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: ingest
      register:
        cachingOptions: {}
        componentRef:
          name: comp-register
        dependentTasks:
        - compare
        - gather-capsnet
        - ingest
        - resolve
        inputs:
          artifacts:
            comparison:
              taskOutputArtifact:
                outputArtifactKey: comparison
                producerTask: compare
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            evaluated:
              taskOutputArtifact:
                outputArtifactKey: gathered
                producerTask: gather-capsnet
          parameters:
            provenance:
              taskOutputParameter:
                outputParameterKey: provenance
                producerTask: resolve
            settings:
              taskOutputParameter:
                outputParameterKey: params
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: register
      resolve:
        cachingOptions: {}
        componentRef:
          name: comp-resolve
        inputs:
          parameters:
            image:
              runtimeValue:
                constant: weftscan:0.2.0-cpu
            methods:
              runtimeValue:
                constant:
                - weftnet
                - wnet
                - ca-efficientdet
                - cascade-rcnn
                - capsnet
            pinned_methods:
              runtimeValue:
                constant: true
            ref:
              componentInputParameter: ref
            repository:
              componentInputParameter: repository
            storage:
              runtimeValue:
                constant: s3://pipeline
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: resolve
      settings-ca-efficientdet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-settings-ca-efficientdet
        dependentTasks:
        - ingest
        - resolve
        inputs:
          parameters:
            by_method:
              taskOutputParameter:
                outputParameterKey: train
                producerTask: resolve
            has_boxes:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: ingest
            method:
              runtimeValue:
                constant: ca-efficientdet
            need_boxes:
              taskOutputParameter:
                outputParameterKey: need_boxes
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: settings-ca-efficientdet
      settings-capsnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-settings-capsnet
        dependentTasks:
        - ingest
        - resolve
        inputs:
          parameters:
            by_method:
              taskOutputParameter:
                outputParameterKey: train
                producerTask: resolve
            has_boxes:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: ingest
            method:
              runtimeValue:
                constant: capsnet
            need_boxes:
              taskOutputParameter:
                outputParameterKey: need_boxes
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: settings-capsnet
      settings-cascade-rcnn:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-settings-cascade-rcnn
        dependentTasks:
        - ingest
        - resolve
        inputs:
          parameters:
            by_method:
              taskOutputParameter:
                outputParameterKey: train
                producerTask: resolve
            has_boxes:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: ingest
            method:
              runtimeValue:
                constant: cascade-rcnn
            need_boxes:
              taskOutputParameter:
                outputParameterKey: need_boxes
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: settings-cascade-rcnn
      settings-weftnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-settings-weftnet
        dependentTasks:
        - ingest
        - resolve
        inputs:
          parameters:
            by_method:
              taskOutputParameter:
                outputParameterKey: train
                producerTask: resolve
            has_boxes:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: ingest
            method:
              runtimeValue:
                constant: weftnet
            need_boxes:
              taskOutputParameter:
                outputParameterKey: need_boxes
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: settings-weftnet
      settings-wnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-settings-wnet
        dependentTasks:
        - ingest
        - resolve
        inputs:
          parameters:
            by_method:
              taskOutputParameter:
                outputParameterKey: train
                producerTask: resolve
            has_boxes:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: ingest
            method:
              runtimeValue:
                constant: wnet
            need_boxes:
              taskOutputParameter:
                outputParameterKey: need_boxes
                producerTask: resolve
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 2
          policy: POLICY_ALWAYS
        taskInfo:
          name: settings-wnet
      train-ca-efficientdet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-train-ca-efficientdet
        dependentTasks:
        - augment
        - cluster
        - ingest
        - resolve
        - settings-ca-efficientdet
        inputs:
          artifacts:
            augmented:
              taskOutputArtifact:
                outputArtifactKey: augmented
                producerTask: augment
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            priors:
              taskOutputArtifact:
                outputArtifactKey: priors
                producerTask: cluster
          parameters:
            champion:
              taskOutputParameter:
                outputParameterKey: champion
                producerTask: resolve
            gpus:
              runtimeValue:
                constant: 1.0
            method:
              runtimeValue:
                constant: ca-efficientdet
            settings:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: settings-ca-efficientdet
            storage:
              runtimeValue:
                constant: s3://pipeline
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 3
          policy: POLICY_ALWAYS
        taskInfo:
          name: train-ca-efficientdet
      train-capsnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-train-capsnet
        dependentTasks:
        - augment
        - cluster
        - ingest
        - resolve
        - settings-capsnet
        inputs:
          artifacts:
            augmented:
              taskOutputArtifact:
                outputArtifactKey: augmented
                producerTask: augment
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            priors:
              taskOutputArtifact:
                outputArtifactKey: priors
                producerTask: cluster
          parameters:
            champion:
              taskOutputParameter:
                outputParameterKey: champion
                producerTask: resolve
            gpus:
              runtimeValue:
                constant: 1.0
            method:
              runtimeValue:
                constant: capsnet
            settings:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: settings-capsnet
            storage:
              runtimeValue:
                constant: s3://pipeline
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 3
          policy: POLICY_ALWAYS
        taskInfo:
          name: train-capsnet
      train-cascade-rcnn:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-train-cascade-rcnn
        dependentTasks:
        - augment
        - cluster
        - ingest
        - resolve
        - settings-cascade-rcnn
        inputs:
          artifacts:
            augmented:
              taskOutputArtifact:
                outputArtifactKey: augmented
                producerTask: augment
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            priors:
              taskOutputArtifact:
                outputArtifactKey: priors
                producerTask: cluster
          parameters:
            champion:
              taskOutputParameter:
                outputParameterKey: champion
                producerTask: resolve
            gpus:
              runtimeValue:
                constant: 1.0
            method:
              runtimeValue:
                constant: cascade-rcnn
            settings:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: settings-cascade-rcnn
            storage:
              runtimeValue:
                constant: s3://pipeline
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 3
          policy: POLICY_ALWAYS
        taskInfo:
          name: train-cascade-rcnn
      train-weftnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-train-weftnet
        dependentTasks:
        - augment
        - cluster
        - ingest
        - resolve
        - settings-weftnet
        inputs:
          artifacts:
            augmented:
              taskOutputArtifact:
                outputArtifactKey: augmented
                producerTask: augment
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            priors:
              taskOutputArtifact:
                outputArtifactKey: priors
                producerTask: cluster
          parameters:
            champion:
              taskOutputParameter:
                outputParameterKey: champion
                producerTask: resolve
            gpus:
              runtimeValue:
                constant: 1.0
            method:
              runtimeValue:
                constant: weftnet
            settings:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: settings-weftnet
            storage:
              runtimeValue:
                constant: s3://pipeline
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 3
          policy: POLICY_ALWAYS
        taskInfo:
          name: train-weftnet
      train-wnet:
        cachingOptions:
          enableCache: true
        componentRef:
          name: comp-train-wnet
        dependentTasks:
        - augment
        - cluster
        - ingest
        - resolve
        - settings-wnet
        inputs:
          artifacts:
            augmented:
              taskOutputArtifact:
                outputArtifactKey: augmented
                producerTask: augment
            dataset:
              taskOutputArtifact:
                outputArtifactKey: dataset
                producerTask: ingest
            priors:
              taskOutputArtifact:
                outputArtifactKey: priors
                producerTask: cluster
          parameters:
            champion:
              taskOutputParameter:
                outputParameterKey: champion
                producerTask: resolve
            gpus:
              runtimeValue:
                constant: 1.0
            method:
              runtimeValue:
                constant: wnet
            settings:
              taskOutputParameter:
                outputParameterKey: Output
                producerTask: settings-wnet
            storage:
              runtimeValue:
                constant: s3://pipeline
        retryPolicy:
          backoffDuration: 30s
          backoffFactor: 2.0
          backoffMaxDuration: 604800s
          maxRetryCount: 3
          policy: POLICY_ALWAYS
        taskInfo:
          name: train-wnet
  inputDefinitions:
    parameters:
      ref:
        defaultValue: main
        isOptional: true
        parameterType: STRING
      repository:
        parameterType: STRING
schemaVersion: 2.1.0
sdkVersion: kfp-2.18.2
---
platforms:
  kubernetes:
    deploymentSpec:
      executors:
        exec-augment:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-cluster:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-compare:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-evaluate-ca-efficientdet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-evaluate-capsnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-evaluate-cascade-rcnn:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-evaluate-weftnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-evaluate-wnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gather-ca-efficientdet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gather-capsnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gather-cascade-rcnn:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gather-weftnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-gather-wnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-ingest:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: WEFTSCAN_AWS_ENDPOINT_URL
            optional: false
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: WEFTSCAN_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: WEFTSCAN_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-register:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-resolve:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: WEFTSCAN_AWS_ENDPOINT_URL
            - configMapKey: MLFLOW_TRACKING_URI
              envVar: MLFLOW_TRACKING_URI
            optional: false
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: WEFTSCAN_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: WEFTSCAN_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            - envVar: MLFLOW_TRACKING_USERNAME
              secretKey: MLFLOW_TRACKING_USERNAME
            - envVar: MLFLOW_TRACKING_PASSWORD
              secretKey: MLFLOW_TRACKING_PASSWORD
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          - keyToEnv:
            - envVar: GIT_USERNAME
              secretKey: GIT_USERNAME
            - envVar: GIT_PASSWORD
              secretKey: GIT_PASSWORD
            optional: true
            secretName: weftscan-git
            secretNameParameter:
              runtimeValue:
                constant: weftscan-git
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-settings-ca-efficientdet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-settings-capsnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-settings-cascade-rcnn:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-settings-weftnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-settings-wnet:
          emptyDirMounts:
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cpu
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
        exec-train-ca-efficientdet:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: WEFTSCAN_AWS_ENDPOINT_URL
            optional: false
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 8Gi
            volumeName: shared-memory
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cuda
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: WEFTSCAN_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: WEFTSCAN_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-train-capsnet:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: WEFTSCAN_AWS_ENDPOINT_URL
            optional: false
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 8Gi
            volumeName: shared-memory
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cuda
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: WEFTSCAN_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: WEFTSCAN_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-train-cascade-rcnn:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: WEFTSCAN_AWS_ENDPOINT_URL
            optional: false
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 8Gi
            volumeName: shared-memory
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cuda
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: WEFTSCAN_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: WEFTSCAN_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-train-weftnet:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: WEFTSCAN_AWS_ENDPOINT_URL
            optional: false
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 8Gi
            volumeName: shared-memory
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cuda
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: WEFTSCAN_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: WEFTSCAN_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
        exec-train-wnet:
          configMapAsEnv:
          - configMapName: weftscan
            configMapNameParameter:
              runtimeValue:
                constant: weftscan
            keyToEnv:
            - configMapKey: AWS_ENDPOINT_URL
              envVar: WEFTSCAN_AWS_ENDPOINT_URL
            optional: false
          emptyDirMounts:
          - medium: Memory
            mountPath: /dev/shm
            sizeLimit: 8Gi
            volumeName: shared-memory
          - mountPath: /scratch
            volumeName: scratch
          initContainers:
          - command:
            - 'true'
            image: weftscan:0.2.0-cuda
            name: reserve-disk
            resources:
              limits:
                cpu: 100m
                memory: 32Mi
              requests:
                cpu: 100m
                ephemeral-storage: 10Gi
                memory: 32Mi
          secretAsEnv:
          - keyToEnv:
            - envVar: WEFTSCAN_AWS_ACCESS_KEY_ID
              secretKey: AWS_ACCESS_KEY_ID
            - envVar: WEFTSCAN_AWS_SECRET_ACCESS_KEY
              secretKey: AWS_SECRET_ACCESS_KEY
            optional: false
            secretName: weftscan
            secretNameParameter:
              runtimeValue:
                constant: weftscan
          securityContext:
            runAsGroup: '10001'
            runAsNonRoot: true
            runAsUser: '10001'
          tolerations:
          - effect: NoSchedule
            key: nvidia.com/gpu
            operator: Exists
