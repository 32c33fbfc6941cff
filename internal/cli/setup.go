package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/breakout/breakout/internal/install"
)

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Fetch the emulator and the ROMs",
		Long: `Fetch the emulator and the ROMs from conda-forge, through micromamba, mamba or conda.
They go to $` + install.HomeVariable + `, by default in your cache folder. What is already there is kept.

` + install.Rights,
		Example: `  breakout setup
  breakout setup --rom ~/my-roms.zip   # use your own ROMs, and download none`,
		Args: cobra.NoArgs,
	}
	var rom string
	romFlag(cmd, &rom)
	withONNX := cmd.Flags().Bool("onnx", false, "also fetch ONNX Runtime now, and not when an ONNX file first needs it")
	jsonFlag(cmd)
	cmd.RunE = action(func(cmd *cobra.Command, _ []string) error {
		fmt.Fprintln(cmd.ErrOrStderr(), install.Rights)
		if err := install.Setup(cmd.Context(), rom, cmd.ErrOrStderr()); err != nil {
			return err
		}
		if *withONNX {
			if _, err := install.FetchONNXRuntime(cmd.Context(), cmd.ErrOrStderr()); err != nil {
				return err
			}
		}
		home, err := install.Home()
		if err != nil {
			return err
		}
		return emit(cmd, map[string]string{"home": home}, "The emulator and the ROMs are ready in "+home)
	})
	return cmd
}
