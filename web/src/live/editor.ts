// A CodeMirror editor for Python. Its colors are in live.css, so that they follow the theme.

import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  forceParsing,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

export interface EditorOptions {
  source: string;
  /** The accessible name. */
  label: string;
  onChange?: (source: string) => void;
  /** Called on Shift+Enter and Ctrl+Enter. */
  onRun?: () => void;
}

export interface Editor {
  getSource(): string;
  /** Replace the text, in one step that the reader can undo. */
  setSource(source: string): void;
  /** Take the focus, with the cursor at `offset` characters if it is given. */
  focus(offset?: number): void;
}

const highlightStyle = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "live-keyword" },
  { tag: tags.string, class: "live-string" },
  { tag: tags.number, class: "live-number" },
  { tag: tags.comment, class: "live-comment" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "live-definition" },
]);

/** Phone keyboards insert typographic quotes, which are not Python. */
const straightenQuotes = EditorView.inputHandler.of((view, from, to, text) => {
  if (!/^[‘’“”]$/.test(text)) return false;
  const insert = "‘’".includes(text) ? "'" : '"';
  view.dispatch({ changes: { from, to, insert }, selection: { anchor: from + 1 } });
  return true;
});

/**
 * Indentation needs the syntax tree, which is incomplete if parsing after a keystroke exceeded
 * 20 ms. Returns false, so that the default Enter command runs next.
 */
function parseToCursor(view: EditorView): boolean {
  forceParsing(view, view.state.selection.main.to, Number.POSITIVE_INFINITY);
  return false;
}

export function createEditor(parent: HTMLElement, options: EditorOptions): Editor {
  function runSource(): boolean {
    options.onRun?.();
    return true;
  }

  const view = new EditorView({
    parent,
    doc: options.source,
    extensions: [
      keymap.of([
        { key: "Shift-Enter", run: runSource },
        { key: "Mod-Enter", run: runSource },
        { key: "Enter", run: parseToCursor },
        indentWithTab,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      pythonLanguage,
      syntaxHighlighting(highlightStyle),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      lineNumbers(),
      EditorView.lineWrapping,
      history(),
      straightenQuotes,
      EditorView.editorAttributes.of({ class: "live-editor" }),
      EditorView.contentAttributes.of({
        "aria-label": options.label,
        "aria-description": "Shift+Enter runs the code. Escape, then Tab, leaves the editor.",
      }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) options.onChange?.(update.state.doc.toString());
      }),
    ],
  });
  // The theme binds keys on the document: the arrows change page, and Ctrl+K opens the search.
  view.dom.addEventListener("keydown", (event) => event.stopPropagation());

  return {
    getSource: () => view.state.doc.toString(),
    setSource(source) {
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: source },
        annotations: isolateHistory.of("full"),
      });
    },
    focus(offset) {
      if (offset !== undefined) {
        view.dispatch({ selection: { anchor: Math.min(offset, view.state.doc.length) } });
      }
      view.focus();
    },
  };
}
