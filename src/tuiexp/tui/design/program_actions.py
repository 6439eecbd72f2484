"""The keys of the form that choose the program, and say how a parameter varies."""

from pathlib import Path

from tuiexp.design.document import get
from tuiexp.design.file import EXAMPLES
from tuiexp.design.model import function_named
from tuiexp.tui.design.inputs import chosen_inputs
from tuiexp.tui.design.line_editor import LineEditor
from tuiexp.tui.design.panels import FormPart, Panels
from tuiexp.tui.design.parameter_changes import next_mode, toggle_names, toggle_tuning
from tuiexp.tui.design.parameters import can_split, is_rival_program
from tuiexp.tui.design.program import STATEMENTS, current_programs, set_program
from tuiexp.tui.design.tuning import is_tuned


class ProgramActions(FormPart):
    """Choosing the program; and making a parameter fixed, a factor, noise, tuned or named."""

    def __init__(self, panels: Panels, editor: LineEditor) -> None:
        super().__init__(panels)
        self._editor = editor
        self._former_modes: dict[tuple[str, str], object] = {}

    def allowed(self) -> dict[str, bool]:
        row, document, found = self.editing.row, self.draft.document, self.editing.found
        name, design = row.parameter, found.design
        tuned = is_tuned(document, name)
        ordinary = bool(name) and not is_rival_program(document, name)
        lacks_code = not found.program or (bool(design.function) and row.needed)
        return {
            "next_mode": ordinary and not tuned,
            "tune": ordinary,
            "name_levels": not tuned and (name in design.factor_names or can_split(design, name)),
            "write_starter": lacks_code and not self.draft.current.syntax_error,
        }

    def action_write_starter(self) -> None:
        self.screen.workbench.open_starter()

    async def action_choose_program(self) -> None:
        from tuiexp.tui.design.program_picker import NO_INPUT, STARTER, pick_input, pick_program

        editing, app = self.editing, self.screen.app
        current = current_programs(self.draft.document)
        leaving = editing.found.design.directory == EXAMPLES.resolve()
        folder = Path.cwd() if leaving else editing.found.design.directory
        own = get(self.draft.document, "program") == ""
        chosen = await pick_program(app, folder, current, functions_only=own)
        if chosen == [STARTER]:
            self.action_write_starter()
            return
        if not chosen or chosen == current:
            return
        inputs = None
        if function_named(chosen[0]) and not chosen_inputs(self.draft.document):
            made = await pick_input(app, folder, chosen)
            inputs = [made] if made and made != NO_INPUT else None
        start = folder if leaving else None
        editing.apply(lambda d: set_program(d, chosen, self.draft.folder, start, inputs))
        self._former_modes.clear()
        waiting = next((row for row in editing.rows if row.needed), None)
        if chosen == [STATEMENTS]:  # their set-up comes first, though it may stay empty
            waiting = next(row for row in editing.rows if row.key == ("setup",))
        editing.go_to(waiting.key if waiting else ("indicators",))
        self.panels.changed()
        if waiting:
            self._editor.ask_for_value()

    def action_next_mode(self) -> None:
        found, name = self.editing.found, self.editing.row.parameter
        former = self._former_modes
        self.panels.apply(lambda d: next_mode(d, found, name, former), ("parameter", name))

    def action_tune(self) -> None:
        found, name = self.editing.found, self.editing.row.parameter
        self.panels.apply(lambda d: toggle_tuning(d, found, name), ("parameter", name))
        if is_tuned(self.draft.document, name):
            self._editor.start()

    def action_name_levels(self) -> None:
        design, name = self.editing.found.design, self.editing.row.parameter
        with self.screen.showing_errors("Can't take the names away"):
            self.panels.apply(lambda d: toggle_names(d, design, name), ("parameter", name))
