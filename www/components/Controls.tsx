// Settings, as the engine declares them.

import type { ComponentChildren, JSX } from "preact";
import { useContext, useId } from "preact/hooks";
import type { Control, Offer, Values } from "../generated/oncowire";
import { isListed, Refresh } from "../hooks";
import { AddResource } from "./AddResource";
import { TextField } from "./TextField";

type Props = {
  controls: Control[];
  values: Values;
  onChange: (values: Values) => void;
  /** In a row, with the help on hover or focus. */
  isCompact?: boolean;
  children?: ComponentChildren;
};

export function Controls({ controls, values, onChange, isCompact, children }: Props): JSX.Element | null {
  const shown = controls.filter((control) => control.isShown);
  if (shown.length === 0 && !children) return null;
  return (
    <div class={isCompact ? "controls compact" : "controls"}>
      {shown.map((control) => (
        <Setting
          key={control.key}
          control={control}
          value={values[control.key] || (control.isOptional && control.key in values ? "" : control.value)}
          onChange={(value) => onChange({ ...values, [control.key]: value })}
        />
      ))}
      {children}
    </div>
  );
}

type SettingProps = { control: Control; value: string; onChange: (value: string) => void };
type InputProps = SettingProps & { id: string };

function Setting(props: SettingProps): JSX.Element {
  const id = useId();
  const { label, help, problem, widget } = props.control;
  return (
    <div class={`control ${widget.type}`}>
      <label for={id} id={`${id}-label`}>
        {label}
      </label>
      <Input {...props} id={id} />
      <small id={`${id}-help`} class={problem ? "problem" : "help"}>
        {problem ?? help}
      </small>
    </div>
  );
}

function Input(props: InputProps): JSX.Element {
  const { control, id, value, onChange } = props;
  const { widget } = control;
  const refresh = useContext(Refresh);
  switch (widget.type) {
    case "text":
    case "number":
      return <TextInput {...props} />;
    case "switch":
      return (
        <input
          id={id}
          type="checkbox"
          checked={value === "true"}
          onChange={(event) => onChange(String(event.currentTarget.checked))}
        />
      );
    case "slider":
      return (
        <span class="row">
          <input
            id={id}
            type="range"
            min={widget.min}
            max={widget.max}
            step={widget.step}
            value={value}
            onInput={(event) => onChange(event.currentTarget.value)}
          />
          <output for={id}>{value}</output>
        </span>
      );
    case "select":
      return <Select {...props} offers={widget.offers} />;
    case "several":
      return <Several {...props} offers={widget.offers} />;
    case "resource":
      return (
        <span class="row">
          {widget.several ? (
            <Several {...props} offers={widget.offers} />
          ) : (
            <Select {...props} offers={widget.offers} />
          )}
          <AddResource
            kind={widget.kind}
            role={control.key}
            onRemoved={refresh}
            onAdded={(name) => onChange(widget.several && value ? `${value},${name}` : name)}
          />
        </span>
      );
  }
}

function TextInput({ control, id, value, onChange }: InputProps): JSX.Element {
  const isWrong = control.problem !== undefined;
  // A wrong value disables Run. Its correction must count before the click that would end the typing.
  const correct = (text: string): void => {
    if (isWrong && text.trim() !== "") onChange(text);
  };
  return (
    <TextField
      id={id}
      inputMode={control.widget.type === "number" ? "decimal" : undefined}
      aria-describedby={`${id}-help`}
      aria-invalid={isWrong}
      value={value}
      onType={correct}
      onChange={onChange}
    />
  );
}

function Select({ control, id, value, offers, onChange }: InputProps & { offers: Offer[] }): JSX.Element {
  const isUnlisted = value !== "" && !offers.some((offer) => offer.value === value);
  return (
    <select
      id={id}
      value={value}
      aria-describedby={`${id}-help`}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {(control.isOptional || value === "") && <option value="">{control.isOptional ? "None" : "Choose…"}</option>}
      {isUnlisted && <option>{value}</option>}
      {offers.map((offer) => (
        <option key={offer.value} value={offer.value}>
          {offer.label}
        </option>
      ))}
    </select>
  );
}

function Several({ id, value, offers, onChange }: InputProps & { offers: Offer[] }): JSX.Element {
  const chosen = offers.filter((offer) => isListed(offer.value, value));
  const toggle = (toggled: Offer): void => {
    const next = offers.filter((offer) => chosen.includes(offer) !== (offer === toggled));
    onChange(next.map((offer) => offer.value).join(","));
  };
  return (
    <details class="menu picker">
      <summary id={id} aria-labelledby={`${id}-label ${id}`}>
        {chosen.map((offer) => offer.label).join(", ") || value || "None"}
      </summary>
      <div role="group" aria-labelledby={`${id}-label`}>
        {offers.length === 0 && <span class="muted">Nothing to choose from yet.</span>}
        {offers.map((offer) => (
          <label key={offer.value}>
            <input type="checkbox" checked={chosen.includes(offer)} onChange={() => toggle(offer)} /> {offer.label}
          </label>
        ))}
      </div>
    </details>
  );
}
