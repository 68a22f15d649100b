def evaluate_csfcube(workspace, config, systems):
    pass
