/** Edits the pipeline as a list. A named pipeline is spelt out as its passes at the first change. */

import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import type { PassOption } from "toroscope";
import { choicesOf, optionTopic } from "../editor/help.js";
import { Icon } from "../shell/Icon.js";
import { Prose } from "../shell/Prose.js";
import { reference } from "../state/engines.js";
import { recording } from "../state/pipeline.js";
import { edit } from "../state/work.js";

// One pass as the engine writes it: its nesting, name, options and closing parentheses.
const ENTRY = /^((?:[\w.]+\()*)([\w.-]+)(?:\s*\{(.*)\})?(\)*)$/s;
const SETTING = /([\w-]+)(?:=("[^"]*"|'[^']*'|\{[^}]*\}|\S*))?/g;

function settingsOf(entry: string): Map<string, string> {
  const settings = [...(ENTRY.exec(entry)?.[3] ?? "").matchAll(SETTING)];
  return new Map(settings.map(([, name = "", value = "true"]) => [name, value]));
}

function withSetting(entry: string, option: PassOption, value: string): string {
  const [, nesting, name, , closing] = ENTRY.exec(entry) ?? [];
  const settings = settingsOf(entry).set(option.name, value);
  if (value === option.default || value === "") settings.delete(option.name);
  const options = [...settings].map((setting) => setting.join("=")).join(" ");
  return `${nesting}${name}${options && `{${options}}`}${closing}`;
}

function OptionField(props: {
  option: PassOption;
  value: string;
  onChange(value: string): void;
}): JSX.Element {
  const { option, value, onChange } = props;
  const choices = choicesOf(option);
  const report = (event: { currentTarget: { value: string } }): void =>
    onChange(event.currentTarget.value);
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is one of the two below.
    <label class="option" title={optionTopic(option).signature}>
      <code>{option.name}</code>
      {choices ? (
        <select value={value} onChange={report}>
          {choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : (
        <input value={value} onChange={report} />
      )}
      <small>
        <Prose text={option.doc} />
      </small>
    </label>
  );
}

export function ListEditor(): JSX.Element {
  const { passes = [], notRun = [] } = recording.value ?? {};
  // Held here, since a wrong option leaves the engine with no list to give back.
  const entries = useSignal([...passes.map(({ pipeline }) => pipeline), ...notRun]);
  const list = entries.value;
  function change(next: string[]): void {
    entries.value = next;
    edit({ pipeline: next.join(",") });
  }
  const swap = (i: number): void => change(list.toSpliced(i, 2, ...list.slice(i, i + 2).reverse()));

  return (
    <div class="scrolling list-editor">
      <ol>
        {list.map((entry, i) => {
          const name = ENTRY.exec(entry)?.[2] ?? entry;
          const { doc, options = [] } =
            reference.value.passes.find((pass) => pass.name === name) ?? {};
          return (
            <li key={i}>
              <details>
                <summary title={entry}>{name}</summary>
                <p class="muted">
                  <Prose text={doc} />
                </p>
                {options.map((option) => (
                  <OptionField
                    key={option.name}
                    option={option}
                    value={settingsOf(entry).get(option.name) ?? option.default}
                    onChange={(value) => change(list.with(i, withSetting(entry, option, value)))}
                  />
                ))}
              </details>
              <span class="row-actions">
                <Icon
                  name="up"
                  label={`Move ${name} up`}
                  disabled={i === 0}
                  onClick={() => swap(i - 1)}
                />
                <Icon
                  name="down"
                  label={`Move ${name} down`}
                  disabled={i === list.length - 1}
                  onClick={() => swap(i)}
                />
                <Icon
                  name="close"
                  label={`Remove ${name}`}
                  onClick={() => change(list.toSpliced(i, 1))}
                />
              </span>
            </li>
          );
        })}
      </ol>
      <select
        aria-label="Add a pass"
        value=""
        onChange={(event) => change([...list, event.currentTarget.value])}
      >
        <option value="">Add a pass…</option>
        {reference.value.passes.map(({ name, doc }) => (
          <option key={name} title={doc}>
            {name}
          </option>
        ))}
      </select>
    </div>
  );
}
