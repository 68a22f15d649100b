def prepare_position(workspace, config, truth):
    pass
