import {
  Button, ButtonGroup, Combobox, Field, HStack, Portal, RadioCard, RatingGroup, Stack, Steps, TagsInput, Textarea, TreeView,
  createTreeCollection, useFilter, useListCollection,
} from "@chakra-ui/react";
import { Shell, controls, mount } from "./_shell.jsx";
import { useStore } from "./_store.jsx";

const node = (id, ...children) => ({ id, children: children.length ? children.map((child) => node(child)) : undefined });
const CATEGORIES = createTreeCollection({
  nodeToValue: (n) => n.id,
  nodeToString: (n) => n.id,
  rootNode: { id: "root", children: [node("Guitars", "Acoustic", "Electric", "Bass"), node("Keyboards", "Digital pianos", "Synthesizers"), node("Drums", "Cymbals", "Snares")] },
});
const BRANDS = ["Fender", "Gibson", "Gretsch", "Ibanez", "Korg", "Roland", "Yamaha", "Zildjian"];

function Listing() {
  const store = useStore({
    title: "", brand: "", category: "", condition: 0, tags: ["used"], description: "",
    price: "", lowest: "", offers: true, trades: false, delivery: "Collection", postcode: "", from: "", terms: false, _step: 0,
  });
  const { values, set, commit, setNotice } = store;
  const { text, number, toggle, tick } = controls(store);
  const { contains } = useFilter({ sensitivity: "base" });
  const { collection, filter } = useListCollection({ initialItems: BRANDS, filter: contains });
  const post = () => (values.terms ? commit("post", "Your listing is live.") : setNotice("Not posted: you must accept the seller terms."));
  return (
    <Shell store={store} brand="Second Chord" links={["Browse", "Watchlist", "My sales", "Seller fees"]} title="Sell an instrument" help="Listings run for 30 days. You can save a draft at any step.">
      <Steps.Root count={3} step={values._step} onStepChange={(e) => set("_step", e.step)}>
        <Steps.List>{["Item", "Price", "Delivery"].map((title, i) => (
          <Steps.Item key={title} index={i}><Steps.Trigger><Steps.Indicator /><Steps.Title>{title}</Steps.Title></Steps.Trigger><Steps.Separator /></Steps.Item>
        ))}</Steps.List>
        <Steps.Content index={0}><HStack align="start" gap="8">
          <TreeView.Root collection={CATEGORIES} width="xs" onSelectionChange={(e) => e.selectedNodes[0] && !e.selectedNodes[0].children && set("category", e.selectedValue[0])}>
            <TreeView.Label>Category</TreeView.Label>
            <TreeView.Tree><TreeView.Node indentGuide={<TreeView.BranchIndentGuide />} render={({ node: n, nodeState }) => nodeState.isBranch
              ? <TreeView.BranchControl><TreeView.BranchIndicator>›</TreeView.BranchIndicator><TreeView.BranchText>{n.id}</TreeView.BranchText></TreeView.BranchControl>
              : <TreeView.Item><TreeView.ItemText>{n.id}</TreeView.ItemText></TreeView.Item>} /></TreeView.Tree>
          </TreeView.Root>
          <Stack flex="1" gap="3">
            <HStack>{text("title", "Listing title")}
              <Combobox.Root collection={collection} onInputValueChange={(e) => filter(e.inputValue)} onValueChange={(e) => set("brand", e.value[0])}>
                <Combobox.Label>Brand</Combobox.Label>
                <Combobox.Control><Combobox.Input placeholder="Type to search" /><Combobox.IndicatorGroup><Combobox.ClearTrigger /><Combobox.Trigger /></Combobox.IndicatorGroup></Combobox.Control>
                <Portal><Combobox.Positioner><Combobox.Content>
                  <Combobox.Empty>No brands found</Combobox.Empty>
                  {collection.items.map((item) => <Combobox.Item item={item} key={item}>{item}<Combobox.ItemIndicator /></Combobox.Item>)}
                </Combobox.Content></Combobox.Positioner></Portal>
              </Combobox.Root>
            </HStack>
            <RatingGroup.Root count={5} gap="4" value={values.condition} onValueChange={(e) => set("condition", e.value)}>
              <RatingGroup.Label>Condition</RatingGroup.Label><RatingGroup.HiddenInput /><RatingGroup.Control />
            </RatingGroup.Root>
            <TagsInput.Root value={values.tags} onValueChange={(e) => set("tags", e.value)}>
              <TagsInput.Label>Tags</TagsInput.Label>
              <TagsInput.Control><TagsInput.Items /><TagsInput.Input placeholder="Add tag…" /></TagsInput.Control>
            </TagsInput.Root>
            <Field.Root><Field.Label>Description</Field.Label><Textarea value={values.description} onChange={(e) => set("description", e.target.value)} /></Field.Root>
          </Stack>
        </HStack></Steps.Content>
        <Steps.Content index={1}><Stack gap="4">
          <HStack>{number("price", "Asking price")}{number("lowest", "Lowest price you would take")}</HStack>
          {toggle("offers", "Accept offers")}{toggle("trades", "Open to trades")}
        </Stack></Steps.Content>
        <Steps.Content index={2}><Stack gap="4">
          <RadioCard.Root value={values.delivery} onValueChange={(e) => set("delivery", e.value)}>
            <RadioCard.Label>Delivery method</RadioCard.Label>
            <HStack align="stretch">{[["Collection", "The buyer comes to you"], ["Courier", "Insured, next day"], ["Post", "For small items"]].map(([v, help]) => (
              <RadioCard.Item key={v} value={v}><RadioCard.ItemHiddenInput /><RadioCard.ItemControl>
                <RadioCard.ItemContent><RadioCard.ItemText>{v}</RadioCard.ItemText><RadioCard.ItemDescription>{help}</RadioCard.ItemDescription></RadioCard.ItemContent>
                <RadioCard.ItemIndicator />
              </RadioCard.ItemControl></RadioCard.Item>
            ))}</HStack>
          </RadioCard.Root>
          <HStack>{text("postcode", "Postcode")}{text("from", "Available from", { type: "date" })}</HStack>
          {tick("terms", "I accept the seller terms")}
        </Stack></Steps.Content>
        <ButtonGroup size="sm" variant="outline">
          <Steps.PrevTrigger asChild><Button>Back</Button></Steps.PrevTrigger>
          {values._step < 2 ? <Steps.NextTrigger asChild><Button>Continue</Button></Steps.NextTrigger> : <Button variant="solid" onClick={post}>Post listing</Button>}
          <Button variant="ghost" onClick={() => commit("draft", "Draft saved.")}>Save draft</Button>
        </ButtonGroup>
      </Steps.Root>
    </Shell>
  );
}

mount(<Listing />);
